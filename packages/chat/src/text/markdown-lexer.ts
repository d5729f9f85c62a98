import { getDefaults, Lexer, type MarkedToken, type Token, Tokenizer } from "marked"
import cjkFriendly from "marked-cjk-friendly"

const MAX_DEPTH = 12
const MAX_COLUMNS = 40
const LIST_LENGTH = 8000
/** Inline marks pair up only within this many characters, cut at a line's end where there is one. */
const STRETCH = /.{1,4000}(?:\n|$)|.{1,4000}\s|.{1,4000}/gsu
const MARK = /[*~[<]|(?<![a-z\d])_|`+/gi

const asWritten = (raw: string): Token => ({ type: "escape", raw, text: raw })

/** The whole lines that begin within `length`. */
const opening = (source: string, length: number) => source.slice(0, source.indexOf("\n", length) + 1 || undefined)

/** CommonMark does not see `**注意：**这里` as emphasis. These rules do, and give `false` to leave a case to marked. */
const cjk = cjkFriendly().tokenizer
const CJK_PUNCTUATION = /[\u3000-\u303f\uff00-\uff0f\uff1a-\uff20]/

class ChatTokenizer extends Tokenizer {
  override emStrong(...given: Parameters<Tokenizer["emStrong"]>) {
    const token = cjk?.emStrong?.apply(this, given)
    return token === false ? super.emStrong(...given) : token
  }
  override del(...given: Parameters<Tokenizer["del"]>) {
    const token = cjk?.del?.apply(this, given)
    return token === false ? super.del(...given) : token
  }
  // No space follows an address in Chinese or Japanese.
  override url(source: string) {
    return super.url(/^(https?:|www\.)/.test(source) ? (source.split(CJK_PUNCTUATION, 1)[0] ?? source) : source)
  }
  // `[ERROR]: failed` is a line of a log, and marked drops a label's second definition.
  override def(source: string) {
    const token = super.def(source)
    return token && /^https?:/.test(token.href) && !this.lexer.tokens.links[token.tag] ? token : undefined
  }
  // These three can read a block again for each of its lines. A longer quote or list goes on as a second one.
  override lheading(source: string) {
    return /\n {0,3}[=-]/.test(source.slice(0, 300)) ? super.lheading(opening(source, 300)) : undefined
  }
  override blockquote(source: string) {
    return /^ {0,3}>/.test(source) ? super.blockquote(opening(source, 4000)) : undefined
  }
  override list(source: string) {
    if (!/^ {0,3}[-+*\d]/.test(source)) return undefined
    const nextItem = source.slice(LIST_LENGTH, 2 * LIST_LENGTH).search(/\n([-+*]|\d+[.)]) /)
    return super.list(opening(source, LIST_LENGTH + (nextItem < 0 ? LIST_LENGTH : nextItem)))
  }
  // Agents write `Array<T>` and `<name>` far more often than HTML, so it all stays text.
  override html() {
    return undefined
  }
  override tag() {
    return undefined
  }
  // Short rows are padded, so a vast header would cost columns times rows.
  override table(source: string) {
    const header = source.slice(0, source.indexOf("\n") + 1)
    return header.split("|").length > MAX_COLUMNS ? undefined : super.table(source)
  }
}

/**
 * marked, held to linear time and a shallow stack. It can take the square of the number of marks in a stretch, so
 * each stretch is charged that much, from an allowance that grows with the source. What is too deep or too dear
 * stays as it was written.
 */
export class BoundedLexer extends Lexer {
  private depth = 0
  private allowance: number

  constructor(sourceLength: number) {
    super({ ...getDefaults(), tokenizer: new ChatTokenizer() })
    this.allowance = 1_000_000 + 8 * sourceLength
  }

  private bounded<T extends Array<Token>>(source: string, cost: number, tokens: T, lex: () => unknown): T {
    if (this.depth >= MAX_DEPTH || cost > this.allowance) tokens.push(asWritten(source))
    else {
      this.allowance -= cost
      this.depth++
      lex()
      this.depth--
    }
    return tokens
  }

  override blockTokens<T extends Array<Token>>(source: string, tokens: T, clipped?: boolean): T {
    return this.bounded(source, source.length, tokens, () => super.blockTokens(source, tokens, clipped))
  }

  override inlineTokens(source: string, tokens: Array<Token> = []): Array<Token> {
    const marks = source.match(MARK)?.length ?? 0
    return this.bounded(source, marks ** 2, tokens, () => super.inlineTokens(source, tokens))
  }

  /** Only the blocks: the text of each is for `inlines`. */
  blocks(source: string): Array<Token> {
    return this.blockTokens<Array<Token>>(source, [])
  }

  inlines(source: string): Array<Token> {
    return (source.match(STRETCH) ?? []).flatMap((stretch) => this.inlineTokens(stretch))
  }
}

/** marked's type allows for the tokens of extensions, and ours add none. */
export const known = (tokens: ReadonlyArray<Token>) => tokens as ReadonlyArray<MarkedToken>
