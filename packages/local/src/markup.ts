import type { RichText, Span } from "@untether/chat"
import { LinkifyIt } from "linkify-it"
import { placeOf } from "./page-rules.ts"

/** Text, or formatting around more of it. The page makes elements of these, and never parses HTML. */
export type Markup = string | Styled

export interface Styled extends Omit<Span, "offset" | "length"> {
  readonly children: ReadonlyArray<Markup>
}

const endOf = ({ offset, length }: Span) => offset + length

/** The parts that lie between two places, with the first and widest last. */
const clip = (spans: ReadonlyArray<Span>, from: number, to: number) =>
  spans
    .map((span) => {
      const offset = Math.max(span.offset, from)
      return { ...span, offset, length: Math.min(endOf(span), to) - offset }
    })
    .filter(({ length }) => length > 0)
    .sort((a, b) => a.offset - b.offset || b.length - a.length)
    .reverse()

const nest = (text: string, spans: ReadonlyArray<Span>, from: number, to: number): Array<Markup> => {
  const nodes: Array<Markup> = []
  let coming = clip(spans, from, to)
  let done = from
  for (let span = coming.pop(); span; span = coming.pop()) {
    const { offset, length, ...look } = span
    const end = offset + length
    const inside = coming.splice(coming.findLastIndex((next) => next.offset >= end) + 1).reverse()
    nodes.push(text.slice(done, offset), { ...look, children: nest(text, inside, offset, end) })
    if (inside.some((each) => endOf(each) > end)) coming = clip([...inside, ...coming.reverse()], end, to)
    done = end
  }
  return [...nodes, text.slice(done, to)].filter((node) => node !== "")
}

const isWeb = (url: string) => /^https?:\/\//i.test(url)
const isSafe = ({ style, url = "" }: Span) => style !== "link" || isWeb(url) || placeOf(url) !== undefined

/** Spans as a tree. One that crosses another's end is cut in two. A link must lead to the web or within the page. */
export const toMarkup = ({ text, spans }: RichText): ReadonlyArray<Markup> =>
  nest(text, spans.filter(isSafe), 0, text.length)

export const plainText = (nodes: ReadonlyArray<Markup>): string =>
  nodes.map((node) => (typeof node === "string" ? node : plainText(node.children))).join("")

const linkify = new LinkifyIt({ fuzzyEmail: false })

/** Text in which each web address, `localhost` too, is a link to itself. */
export const withLinks = (text: string): ReadonlyArray<Markup> => {
  const found = (text.includes("://") && linkify.match(text)) || []
  const spans = found.map(({ index, raw }): Span => ({ style: "link", offset: index, length: raw.length, url: raw }))
  return toMarkup({ text, spans })
}
