import { decodeHTMLStrict } from "entities/decode"
import type { Token, Tokens } from "marked"
import { cleanCode } from "./clean.ts"
import { known } from "./markdown-lexer.ts"
import { code, inline, isCode, join, link, type RichText, type Span } from "./rich.ts"
import { untappable } from "./untappable.ts"
import { unmask, withFormulas } from "./verbatim.ts"

const MAX_URL_LENGTH = 2048
const STYLES = { strong: "bold", em: "italic", del: "strike" } as const

/** The address in a form that Telegram takes: http(s), with a dotted host. Any other fails the whole message. */
export const webAddress = (href: string): string | undefined => {
  if (!/^https?:\/\//i.test(href) || !URL.canParse(href)) return undefined
  const url = new URL(href)
  const sound = /^[\w-]+(\.[\w-]+)+$/.test(url.hostname) && url.port !== "0" && !url.username && !url.password
  return sound && url.href.length <= MAX_URL_LENGTH ? url.href : undefined
}

const decode = (text: string) => (text.includes("&") ? cleanCode(decodeHTMLStrict(text)) : text)

/** Styles all but the code in it, which can sit in nothing but a quote. */
export const emphasise = ({ text, spans }: RichText, style: Span["style"]): RichText => {
  const around: Array<Span> = []
  let offset = 0
  for (const gap of [...spans.filter(isCode), { offset: text.length, length: 0 }]) {
    if (text.slice(offset, gap.offset).trim()) around.push({ style, offset, length: gap.offset - offset })
    offset = gap.offset + gap.length
  }
  return { text, spans: [...around, ...spans.filter((span) => span.style !== style)] }
}

/** The characters on either side of a token. */
interface Around {
  readonly before: string
  readonly after: string
}

const CJK = /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}\uff01-\uff60]/u
const isWordCharacter = (character: string) => /[\p{L}\p{N}]/u.test(character) && !CJK.test(character)

const isSum = (mark: string, inside: string, { before, after }: Around) =>
  isWordCharacter(before) ||
  (mark === "*" ? /[)\]}]/.test(before) || isWordCharacter(after.charAt(0)) : before === ")" && /^\d/.test(inside))

/**
 * `长*宽*高` has the same form as emphasis within a sentence, so both keep their asterisks, which loses nothing.
 * Hiragana after it is a particle or an ending, and no factor.
 */
const isProduct = (mark: string, { before, after }: Around) =>
  mark === "*" && /[\p{L}\p{N})）]/u.test(before) && /^(?!\p{sc=Hiragana})[\p{L}\p{N}(（]/u.test(after)

const isGlobOrRegex = (mark: string, inside: string, { before, after }: Around) =>
  before === "/" ||
  (inside.startsWith("/") && (inside.endsWith("/") || after.startsWith("/"))) ||
  (/["']/.test(before) && inside.startsWith(before)) ||
  (mark === "*" && (before === "." || /^(?:[./,)]|_\w+\.)/.test(inside)))

/** Legal Markdown that is far more likely a name, a sum, a glob or a regex: `__init__.py`, `2*3*4`, `*.test.*`. */
const isLiteral = (mark: string, inside: string, around: Around) => {
  if (mark.startsWith("~")) return mark === "~"
  if (mark.startsWith("_"))
    return (mark === "__" && /^\w+$/.test(inside)) || /^[a-z\d]+_\w*[ ,]/i.test(inside) || /^[./]\w/.test(around.after)
  if (isProduct(mark, around)) return true
  // With no spaces between words, emphasis in CJK text touches its neighbours.
  const isCjk =
    CJK.test(inside.charAt(0)) || (mark === "**" && CJK.test(inside + around.after) && !/^\d/.test(around.after))
  return !isCjk && (isSum(mark, inside, around) || isGlobOrRegex(mark, inside, around))
}

const emphasis = (token: Tokens.Strong | Tokens.Em | Tokens.Del, around: Around) => {
  const mark = token.raw.slice(0, (token.raw.length - token.text.length) / 2)
  const inside = renderInline(token.tokens)
  return isLiteral(mark, token.text, around) ? inline(mark, inside, mark) : emphasise(inside, STYLES[token.type])
}

const plain = (masked: string) => withFormulas(masked, (text) => untappable(decode(text)))

/** `handlers[name](event)` and `[a-z](\d+)` have the form of a link, but lead nowhere. */
const leadsSomewhere = (href: string, label: string, { before }: Around) =>
  /^https?:/i.test(href) || (!/[\w\])]/.test(before) && (href === label || /^#|[/:]|\w\.[a-z]/i.test(href)))

const reference = (token: Tokens.Link | Tokens.Image, around: Around) => {
  const bare = !/^!?\[/.test(token.raw)
  const href = unmask(bare ? token.href : decode(token.href))
  const label = bare ? token.text : renderInline(token.tokens).text
  if (!bare && !(href && leadsSomewhere(href, label, around))) return plain(token.raw)
  const title = token.title ? ` (${decode(token.title)})` : ""
  const url = webAddress(href)
  if (url) return inline(link(label.trim() ? label : href, url), title)
  if (bare) return inline(code(label), title)
  return href.includes(label) ? inline(code(href), title) : inline(label, " (", code(href), ")", title)
}

export const renderInline = (tokens: ReadonlyArray<Token>): RichText =>
  join(
    "",
    known(tokens).map((token, index) => {
      const around = { before: tokens[index - 1]?.raw.at(-1) ?? "", after: tokens[index + 1]?.raw.slice(0, 2) ?? "" }
      switch (token.type) {
        case "strong":
        case "em":
        case "del":
          return emphasis(token, around)
        case "link":
        case "image":
          return reference(token, around)
        case "codespan":
          return code(token.text)
        case "br":
          return "\n"
        case "escape":
          // A table has taken its own escaped pipes by now, so this one is a regex's.
          return token.text === "|" ? token.raw : token.text
        default:
          return plain(token.raw)
      }
    }),
  )
