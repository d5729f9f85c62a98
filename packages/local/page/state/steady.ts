// A button that has just appeared, moved or changed ignores the pointer, which was aimed at whatever was there before.
// Such a button has a `data-steady` attribute, whose value stands for what a tap on it means.
import { toast } from "./toast.ts"

const STEADY_MILLISECONDS = 500
const SLACK_PIXELS = 4

interface Sighting {
  readonly x: number
  readonly y: number
  readonly meaning: string
  readonly since: number
}

const seen = new WeakMap<Element, Sighting>()
let pressedAt: number | undefined

/** The person's own scrolling surprises nobody, so it moves buttons without starting their wait again. */
export const measureButtons = ({ scrolledByHand = false } = {}) => {
  const cover = document.querySelector("dialog[open], [role=listbox]")
  for (const button of document.querySelectorAll<HTMLElement>("[data-steady]")) {
    const { x, y } = button.getBoundingClientRect()
    const covered = cover !== null && !cover.contains(button) && (cover.matches("dialog") || isUnder(button, cover))
    const meaning = `${button.dataset.steady} ${covered || document.hidden}`
    const last = seen.get(button)
    const moved = !last || Math.hypot(x - last.x, y - last.y) > SLACK_PIXELS
    if (meaning !== last?.meaning || (moved && !scrolledByHand))
      seen.set(button, { x, y, meaning, since: performance.now() })
    else if (scrolledByHand) seen.set(button, { ...last, x, y })
  }
}

const isUnder = (button: Element, cover: Element) =>
  button.getBoundingClientRect().bottom > cover.getBoundingClientRect().top

const guard = (click: MouseEvent) => {
  const madeAt = pressedAt ?? click.timeStamp
  pressedAt = undefined
  const button = click.target instanceof Element && click.target.closest("[data-steady]")
  // A key press goes to the button that has the focus, wherever that is.
  if (!button || click.detail === 0) return
  measureButtons()
  if (madeAt - (seen.get(button)?.since ?? madeAt) >= STEADY_MILLISECONDS) return
  click.stopPropagation()
  if (click.detail === 1) toast("That button had only just appeared or moved, so nothing was done.")
}

export const watchButtons = () => {
  const changes = { subtree: true, childList: true, characterData: true, attributeFilter: ["data-steady", "open"] }
  new MutationObserver(() => measureButtons()).observe(document.body, changes)
  document.addEventListener("visibilitychange", () => measureButtons())
  addEventListener("scroll", () => measureButtons({ scrolledByHand: true }), { capture: true, passive: true })
  // The time of the press itself, which a busy page may hear of much later.
  const press = ({ timeStamp }: PointerEvent) => {
    pressedAt = timeStamp
  }
  addEventListener("pointerdown", press, true)
  addEventListener("click", guard, true)
}
