import type { ComponentChildren } from "preact"
import { type Markup, plainText, type Styled } from "../../src/markup.ts"
import { placeOf } from "../../src/page-rules.ts"
import { topicName } from "../state/chat.ts"
import { CodeBlock } from "./code.tsx"
import { linked, PlaceLink, WebLink } from "./link.tsx"

const TAGS = {
  bold: "strong",
  italic: "em",
  strike: "s",
  quote: "blockquote",
  heading: "h3",
  row: "div",
  cell: "span",
} as const
const BLOCKS = ["pre", "quote", "collapsed", "heading", "item", "table"]
/** A cell with more text than this may wrap. */
const SHORT_CELL = 24

const isBlock = (node: Markup | undefined) => typeof node === "object" && BLOCKS.includes(node.style)
const partsOf = ({ children }: Styled) => children.filter((child) => typeof child !== "string")

const Table = ({ table }: { table: Styled }) => {
  const row = (Cell: "th" | "td") => (each: Styled) => (
    <tr>
      {partsOf(each).map(({ align, children }) => (
        <Cell data-align={align} class={plainText(children).length > SHORT_CELL ? "long" : undefined}>
          {format(children)}
        </Cell>
      ))}
    </tr>
  )
  const rows = partsOf(table)
  return (
    <div class="table">
      <table>
        <thead>{rows.slice(0, 1).map(row("th"))}</thead>
        <tbody>{rows.slice(1).map(row("td"))}</tbody>
      </table>
    </div>
  )
}

/** Its text begins with its bullet, number or box. */
const Item = ({ item: { children } }: { item: Styled }) => {
  const [first, ...rest] = children
  const [opening = "", marker] = (typeof first === "string" && /^(\S+(?: [☐☑])?)\s/.exec(first)) || []
  return (
    <div class="item">
      <span>{marker}</span>
      <div>{format(typeof first === "string" ? [first.slice(opening.length), ...rest] : children)}</div>
    </div>
  )
}

/** One within the page also names the topic that it leads to. */
const Link = ({ link: { url = "", children } }: { link: Styled }) => {
  const place = placeOf(url)
  const label = plainText(children)
  if (!place) return <WebLink url={url}>{label}</WebLink>
  const name = topicName(place.topic) ?? "a deleted topic"
  return (
    <>
      <PlaceLink to={place}>{label}</PlaceLink>
      {name !== label && <span class="where"> in {name}</span>}
    </>
  )
}

export const Folded = ({ text, open, children }: { text: string; open?: boolean; children: ComponentChildren }) => (
  <details open={open}>
    <summary>
      <span>{text.trim().split("\n", 1)[0]}</span>
    </summary>
    {children}
  </details>
)

const element = (node: Styled) => {
  switch (node.style) {
    case "code":
      return <code>{linked(plainText(node.children))}</code>
    case "pre":
      return <CodeBlock text={plainText(node.children)} language={node.language} />
    case "link":
      return <Link link={node} />
    case "table":
      return <Table table={node} />
    case "item":
      return <Item item={node} />
    case "collapsed":
      return <Folded text={plainText(node.children)}>{format(node.children)}</Folded>
    default: {
      const Tag = TAGS[node.style]
      return <Tag>{format(node.children)}</Tag>
    }
  }
}

export const format = (nodes: ReadonlyArray<Markup>): ComponentChildren =>
  nodes.map((node, index) => {
    if (typeof node !== "string") return element(node)
    // A block breaks the line by itself.
    const trimmed = isBlock(nodes[index - 1]) ? node.replace(/^\n(?!\n)/, "") : node
    return trimmed.split("\n\n").map((paragraph, at) => [at > 0 && <span class="gap" />, linked(paragraph)])
  })
