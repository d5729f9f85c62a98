import type { Sync } from "../src/protocol.ts"
import { byId, make } from "./dom.ts"

/** The commands that fit what is being typed. The focus stays in the text box, whose keys drive the list. */
export const makeMenu = (text: HTMLTextAreaElement, write: (value: string) => void) => {
  const list = byId("menu", HTMLElement)
  let commands: Sync["menu"] = []
  let shown: Sync["menu"] = []
  let active = 0

  // What was typed before the menu opened becomes the command's argument.
  const choose = (name: string) => write(`/${name} ${text.value.replace(/^\/\S*\s*/, "")}`)

  const show = (items: Sync["menu"], index = 0) => {
    shown = items
    active = index
    const options = items.map(({ name, description }, at) =>
      make(
        "div",
        { id: `command-${name}`, role: "option", ariaSelected: String(at === index), onclick: () => choose(name) },
        make("b", {}, `/${name}`),
        make("span", {}, description),
      ),
    )
    list.replaceChildren(...options)
    list.hidden = items.length === 0
    text.setAttribute("aria-activedescendant", options[index]?.id ?? "")
    options[index]?.scrollIntoView({ block: "nearest" })
  }

  const button = byId("commands", HTMLButtonElement)
  button.onclick = () => {
    text.focus()
    show(list.hidden ? commands : [])
  }
  for (const keepsFocus of [list, button]) keepsFocus.onmousedown = (event) => event.preventDefault()
  text.onblur = () => show([])

  return {
    offer: (menu: Sync["menu"]) => {
      commands = menu
    },
    filter: () => {
      const fitting = commands.filter(({ name }) => text.value !== "" && `/${name}`.startsWith(text.value))
      show(
        fitting,
        Math.max(
          0,
          fitting.findIndex(({ name }) => `/${name}` === text.value),
        ),
      )
    },
    /** Says whether the key was the menu's. */
    press: ({ key, shiftKey }: KeyboardEvent): boolean => {
      const name = shown[active]?.name
      if (name === undefined || shiftKey) return false
      if (key === "ArrowDown") show(shown, (active + 1) % shown.length)
      else if (key === "ArrowUp") show(shown, (active + shown.length - 1) % shown.length)
      else if (key === "Escape") show([])
      else if (key === "Tab" || (key === "Enter" && text.value !== `/${name}`)) choose(name)
      else return false
      return true
    },
  }
}
