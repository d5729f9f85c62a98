import type { Markup, Styled } from "../src/markup.ts"
import { toast } from "./bridge.ts"
import { make } from "./dom.ts"

const TAGS = { bold: "strong", italic: "em", strike: "s", code: "code", quote: "blockquote" } as const

export const plainText = (nodes: ReadonlyArray<Markup>): string =>
  nodes.map((node) => (typeof node === "string" ? node : plainText(node.children))).join("")

const isBlock = (node: Markup | undefined) =>
  typeof node === "object" && ["pre", "quote", "collapsed"].includes(node.style)

const diffLine = (line: string) =>
  make("span", { className: line.startsWith("+") ? "added" : line.startsWith("-") ? "removed" : "" }, line)

const codeBlock = ({ language, children }: Styled) => {
  const text = plainText(children)
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => toast("Copied."),
      () => toast("The browser would not copy that. Select it instead."),
    )
  return make(
    "figure",
    {},
    make("figcaption", {}, make("span", {}, language), make("button", { className: "copy", onclick: copy }, "Copy")),
    make("pre", {}, ...(language === "diff" ? text.split(/(?<=\n)/).map(diffLine) : [text])),
  )
}

const element = (node: Styled) => {
  if (node.style === "pre") return codeBlock(node)
  const inside = format(node.children)
  if (node.style === "link")
    return make("a", { href: node.url, title: node.url, target: "_blank", rel: "noreferrer" }, ...inside)
  if (node.style !== "collapsed")
    return make(node.style in TAGS ? TAGS[node.style as keyof typeof TAGS] : "div", {}, ...inside)
  const [firstLine] = plainText(node.children).trim().split("\n", 1)
  return make("details", {}, make("summary", {}, make("span", {}, firstLine)), ...inside)
}

export const format = (nodes: ReadonlyArray<Markup>): Array<Node | string> =>
  nodes.map((node, index) => {
    if (typeof node !== "string") return element(node)
    // A block breaks the line by itself, and has margins.
    const trimmed = isBlock(nodes[index - 1]) ? node.replace(/^\n{1,2}/, "") : node
    return isBlock(nodes[index + 1]) ? trimmed.replace(/\n{1,2}$/, "") : trimmed
  })
