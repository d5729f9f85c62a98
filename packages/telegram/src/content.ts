import type { TelegramInlineKeyboardMarkup, TelegramMessageEntity } from "@gramio/types"
import { type Content, cleanRich, cleanText, type RichText, type Span } from "@untether/chat"

export const LIMITS = {
  length: 4096,
  spans: 100,
  downloadBytes: 20 * 2 ** 20,
  uploadBytes: 50 * 2 ** 20,
  losesTabs: true,
}

const LOCAL_FILE_BYTES = 2000 * 2 ** 20

export const limitsOf = ({ local }: { readonly local?: boolean }) =>
  local ? { ...LIMITS, downloadBytes: LOCAL_FILE_BYTES, uploadBytes: LOCAL_FILE_BYTES } : LIMITS

const ENTITY_TYPES: Partial<Record<Span["style"], TelegramMessageEntity["type"]>> = {
  bold: "bold",
  italic: "italic",
  strike: "strikethrough",
  code: "code",
  pre: "pre",
  link: "text_link",
  quote: "blockquote",
  collapsed: "expandable_blockquote",
}

/** Text and entities as Telegram takes them, whether or not the text was cleaned before. */
export const formatted = (body: RichText): { text: string; entities: Array<TelegramMessageEntity> } => {
  const expanded = cleanRich(body)
  // Expanding tabs must not push a message that fitted over the limit.
  const { text, spans } =
    expanded.text.length > LIMITS.length ? cleanRich({ ...body, text: body.text.replaceAll("\t", " ") }) : expanded
  const entities = spans.flatMap(({ style, ...span }) => {
    const type = ENTITY_TYPES[style]
    return type ? { type, ...span } : []
  })
  return { text, entities }
}

/** A name, label or toast, within the number of characters that Telegram allows it. */
export const clipped = (text: string, most: number): string => {
  const characters = [...cleanText(text)]
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : characters.join("")
}

export const keyboard = ({ buttons }: Content): TelegramInlineKeyboardMarkup | undefined =>
  buttons && {
    inline_keyboard: buttons.map((row) =>
      row.map(({ label, data, style }) => ({ text: cleanText(label), callback_data: data, style })),
    ),
  }
