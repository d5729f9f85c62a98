import type { RichText, Span } from "@untether/chat"

/** Text, or formatting around more of it. The page makes elements of these, and never parses HTML. */
export type Markup = string | Styled

export interface Styled {
  readonly style: Span["style"]
  readonly url?: string | undefined
  readonly language?: string | undefined
  readonly children: ReadonlyArray<Markup>
}

const clip = (spans: ReadonlyArray<Span>, from: number, to: number) =>
  spans
    .map((span) => {
      const offset = Math.max(span.offset, from)
      return { ...span, offset, length: Math.min(span.offset + span.length, to) - offset }
    })
    .filter(({ length }) => length > 0)
    .sort((a, b) => a.offset - b.offset || b.length - a.length)

const nest = (text: string, spans: ReadonlyArray<Span>, from: number, to: number): Array<Markup> => {
  const [first, ...rest] = clip(spans, from, to)
  if (!first) return from < to ? [text.slice(from, to)] : []
  const { offset, length, ...look } = first
  return [
    ...nest(text, [], from, offset),
    { ...look, children: nest(text, rest, offset, offset + length) },
    ...nest(text, rest, offset + length, to),
  ]
}

const isSafe = ({ style, url = "" }: Span) => style !== "link" || /^https?:\/\//i.test(url)

/** Spans as a tree. One that crosses another's end is cut in two, and a link that is not http(s) is plain text. */
export const toMarkup = ({ text, spans }: RichText): ReadonlyArray<Markup> =>
  nest(text, spans.filter(isSafe), 0, text.length)
