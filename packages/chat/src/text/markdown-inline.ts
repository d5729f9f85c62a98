import { decodeHTMLStrict } from "entities/decode"
import type { Token, Tokens } from "marked"
import { cleanText } from "./clean.ts"
import { known } from "./markdown-lexer.ts"
import { code, inline, join, link, type RichText, type Span } from "./rich.ts"
import { untappable } from "./untappable.ts"

const MAX_URL_LENGTH = 2048
const STYLES = { strong: "bold", em: "italic", del: "strike" } as const

/** The address in a form that Telegram takes: http(s), with a dotted host. Any other fails the whole message. */
export const webAddress = (href: string): string | undefined => {
  if (!/^https?:\/\//i.test(href) || !URL.canParse(href)) return undefined
  const url = new URL(href)
  const sound = /^[\w-]+(\.[\w-]+)+$/.test(url.hostname) && url.port !== "0" && !url.username && !url.password
  return sound && url.href.length <= MAX_URL_LENGTH ? url.href : undefined
}

const decode = (text: string) => (text.includes("&") ? cleanText(decodeHTMLStrict(text)) : text)

/** Styles all but the code in it, which can sit in nothing but a quote. */
export const emphasise = ({ text, spans }: RichText, style: Span["style"]): RichText => {
  const around: Array<Span> = []
  let offset = 0
  for (const gap of [...spans.filter((span) => span.style === "code"), { offset: text.length, length: 0 }]) {
    if (text.slice(offset, gap.offset).trim()) around.push({ style, offset, length: gap.offset - offset })
    offset = gap.offset + gap.length
  }
  return { text, spans: [...around, ...spans.filter((span) => span.style !== style)] }
}

/** Legal Markdown that is far more likely a name, a sum or a glob: `__init__.py`, `2*3*4`, `~5 to ~7`, `src/*.ts`. */
const isLiteral = (mark: string, inside: string, before: string) =>
  mark === "~" ||
  (mark === "__" && /^\w+$/.test(inside)) ||
  (mark.startsWith("*") && (/[a-z\d/]/i.test(before) || (inside.startsWith("/") && inside.endsWith("/"))))

const emphasis = (token: Tokens.Strong | Tokens.Em | Tokens.Del, before: string) => {
  const mark = token.raw.slice(0, (token.raw.length - token.text.length) / 2)
  const inside = renderInline(token.tokens)
  return isLiteral(mark, token.text, before) ? inline(mark, inside, mark) : emphasise(inside, STYLES[token.type])
}

const reference = (token: Tokens.Link | Tokens.Image) => {
  const bare = !/^!?\[/.test(token.raw)
  const href = bare ? token.href : decode(token.href)
  const label = bare ? token.text : renderInline(token.tokens).text
  const title = token.title ? ` (${decode(token.title)})` : ""
  const url = webAddress(href)
  if (url) return inline(link(label.trim() ? label : href, url), title)
  if (bare || !href) return inline(code(label), title)
  return href.includes(label) ? inline(code(href), title) : inline(label, " (", code(href), ")", title)
}

export const renderInline = (tokens: ReadonlyArray<Token>): RichText =>
  join(
    "",
    known(tokens).map((token, index) => {
      switch (token.type) {
        case "strong":
        case "em":
        case "del":
          return emphasis(token, tokens[index - 1]?.raw.at(-1) ?? "")
        case "link":
        case "image":
          return reference(token)
        case "codespan":
          return code(token.text)
        case "br":
          return "\n"
        case "escape":
          return token.text
        default:
          return untappable(decode(token.raw))
      }
    }),
  )
