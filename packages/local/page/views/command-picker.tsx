import { useLayoutEffect, useState } from "preact/hooks"
import { menu } from "../state/chat.ts"
import { draft, revise } from "../state/drafts.ts"

const isCommand = (word: string) => menu.value.some(({ name }) => `/${name}` === word.toLowerCase())

const matching = (text: string) =>
  text.startsWith("/") && text.length < 100
    ? menu.value.filter(({ name }) => `/${name}`.startsWith(text.toLowerCase()))
    : []

/** What was typed becomes the command's argument, less a command or the start of one. */
const withCommand = (name: string, text: string) => {
  const [opening = "", word = ""] = /^(\S+)\s*/.exec(text) ?? []
  return `/${name} ${isCommand(word) || matching(text).length > 0 ? text.slice(opening.length) : text}`
}

/** The commands that fit what is being typed. The focus stays in the text box, whose keys drive the list. */
export const useCommandPicker = () => {
  const { text } = draft.value
  const [mode, setMode] = useState<"closed" | "matching" | "all">("closed")
  const [moved, setMoved] = useState<string>()
  const shown = mode === "all" ? menu.value : mode === "matching" ? matching(text) : []
  const named = (wanted: string | undefined) => shown.find(({ name }) => name === wanted)
  const active = named(moved) ?? named(text.slice(1).toLowerCase()) ?? shown[0]
  const activeId = active && `command-${active.name}`
  useLayoutEffect(() => {
    if (activeId) document.getElementById(activeId)?.scrollIntoView({ block: "nearest" })
  }, [activeId])

  const turn = (to: typeof mode) => {
    setMode(to)
    setMoved(undefined)
  }
  const choose = (name: string) => {
    revise({ text: withCommand(name, text) })
    turn("closed")
  }

  /** Says whether the key was the picker's. */
  const press = ({ key, shiftKey }: KeyboardEvent): boolean => {
    if (!active || shiftKey) return false
    const step = (by: number) => setMoved(shown.at((shown.indexOf(active) + by) % shown.length)?.name)
    if (key === "ArrowDown") step(1)
    else if (key === "ArrowUp") step(-1)
    else if (key === "Escape") turn("closed")
    else if (key === "Tab" || (key === "Enter" && text !== `/${active.name}`)) choose(active.name)
    else return false
    return true
  }

  const list = active && (
    <div
      id="commands"
      role="listbox"
      aria-label="Commands"
      tabIndex={-1}
      onMouseDown={(event) => event.preventDefault()}
    >
      {shown.map(({ name, description }) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents: the text box takes the keys
        <div
          key={name}
          id={`command-${name}`}
          role="option"
          tabIndex={-1}
          aria-selected={name === active.name}
          onClick={() => choose(name)}
        >
          <b>/{name}</b>
          <span>{description}</span>
        </div>
      ))}
    </div>
  )
  return { list, activeId, turn, press }
}
