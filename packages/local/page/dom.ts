export type Child = Node | string | false | undefined

/** Makes an element. Strings become text nodes, so nothing given here is ever read as HTML. */
export const make = <Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: ReadonlyArray<Child>
) => {
  const element = Object.assign(document.createElement(tag), properties)
  element.append(...children.filter((child) => child !== false && child !== undefined))
  return element
}

export const byId = <Found extends HTMLElement>(id: string, kind: new () => Found): Found => {
  const element = document.getElementById(id)
  if (!(element instanceof kind)) throw new Error(`The page has no #${id}`)
  return element
}

/** Redraws `parent` only when `data` has changed, and keeps the keyboard's place and what was unfolded. */
export const drawer = <Data>(parent: HTMLElement, draw: (data: Data) => ReadonlyArray<Node | string>) => {
  const controls = () => [...parent.querySelectorAll<HTMLElement>("a, button, summary")]
  const folds = () => [...parent.querySelectorAll("details")]
  let drawn: string | undefined
  return (data: Data) => {
    const next = JSON.stringify(data)
    if (next === drawn) return
    drawn = next
    const focused = controls().findIndex((control) => control.matches(":focus"))
    const open = folds().map((fold) => fold.open)
    parent.replaceChildren(...draw(data))
    for (const [index, fold] of folds().entries()) fold.open = open[index] ?? false
    controls()[focused]?.focus({ preventScroll: true })
  }
}
