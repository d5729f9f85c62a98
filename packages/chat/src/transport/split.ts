import { cleanRich, wholeCharacter } from "../text/clean.ts"
import { inline, paragraphs, type RichText, rich, type Span } from "../text/rich.ts"
import type { TextLimits } from "./transport.ts"

/** Telegram refuses a message whose entities pass about 9.5 KB, and the rest of each entity takes some of that. */
export const URL_BYTES_IN_PART = 6000

const BREAKS = ["\n\n", "\n", " "]

const endOf = (span: Span) => span.offset + span.length

/** The best place to cut in the later half of a stretch, so that no part is needlessly short. */
const bestCut = (text: string, from: number, to: number) => {
  if (to >= text.length) return text.length
  const half = Math.ceil((from + to) / 2)
  const stretch = text.slice(half, to + 1)
  const found = BREAKS.map((mark) => stretch.lastIndexOf(mark)).find((index) => index >= 0)
  return found === undefined ? to : half + found
}

const clip = (spans: ReadonlyArray<Span>, from: number, to: number) =>
  spans.flatMap((span) => {
    const start = Math.max(span.offset, from)
    const length = Math.min(endOf(span), to) - start
    return length > 0 ? [{ ...span, offset: start - from, length }] : []
  })

function* parts(source: RichText, limits: TextLimits): Generator<RichText> {
  const { text, spans } = cleanRich(source)
  /** The spans still to come, with the next one last. */
  const coming = spans.toSorted((a, b) => a.offset - b.offset).reverse()
  const visible = /\S/g

  for (let found = visible.exec(text), cut = 0; found; found = visible.exec(text)) {
    const first = found.index
    const indent = first - cut - (text.slice(cut, first).lastIndexOf("\n") + 1)
    const startsLine = cut === 0 || indent < first - cut
    const start = startsLine ? first - Math.min(indent, Math.floor(limits.length / 2) - 1) : first

    let end = wholeCharacter(text, start + limits.length)
    let urlBytes = 0
    const held: Array<Span> = []
    for (let span = coming.at(-1); span && span.offset < end; span = coming.at(-1)) {
      const bytes = new TextEncoder().encode(span.url).length
      const fits = held.length < limits.spans && urlBytes + bytes <= (limits.urlBytes ?? URL_BYTES_IN_PART)
      // One that does not fit starts the next part. If it is at the start already, only its formatting is given up.
      if (!fits && span.offset > first) end = span.offset
      else coming.pop()
      if (!fits || endOf(span) <= first) continue
      held.push(span)
      urlBytes += bytes
    }

    cut = bestCut(text, first, end)
    const shown = text.slice(start, cut).trimEnd()
    yield { text: shown, spans: clip(held, start, start + shown.length) }
    coming.push(...held.filter((span) => endOf(span) > cut).reverse())
    visible.lastIndex = cut
  }
}

/** Cleans the text and cuts it into messages: at paragraphs, else lines, else words. Blank text gives none. */
export const splitText = (text: RichText, limits: TextLimits): ReadonlyArray<RichText> => [...parts(text, limits)]

/** As much as fits in one message, ending in `…` if that is not all. */
export const trimText = (text: RichText, limits: TextLimits): RichText => {
  const [whole, more] = parts(text, limits)
  if (!more) return rich(whole)
  const [opening] = parts(text, { ...limits, length: limits.length - 1 })
  return inline(opening, "…")
}

/** The end of a text, as far as it fits in one message. Its start moves seldom as the text grows. */
export const trimTextStart = (text: RichText, limits: TextLimits): RichText => {
  const [whole, more] = parts(text, limits)
  if (!more) return rich(whole)
  const half = (whole: number) => Math.floor(whole / 2)
  const { length, spans, urlBytes = URL_BYTES_IN_PART } = limits
  const halves = splitText(text, { length: half(length) - 3, spans: half(spans), urlBytes: half(urlBytes) })
  return paragraphs("…", ...halves.slice(-2))
}

/** How much of a diff or of output to show in one message, beside its heading. More would be slow to scroll through. */
export const excerptLength = ({ length }: TextLimits): number => Math.min(Math.max(length - 1096, 3000), 60_000)
