import { code, join, type RichText } from "./rich.ts"

/** `/word`, `@name`, and files whose endings are also top-level domains. */
const TAPPABLE =
  /(?<![\p{L}\p{N}_/@.<~-])(\/[a-z_]\w*(?:[.-]\w+)*|@[a-z][\w-]{2,}(?:\/[\w-]+)*|[\w.~/][\w./-]*\.(?:md|py|rs|sh|pl|pm|ml|mk|tf|cc|so|zip))(?![\w/@]|[.-]\w)/iu

/** Telegram would make these commands, mentions and links to strangers' sites. As code, a tap only copies them. */
export const untappable = (text: string): RichText =>
  join(
    "",
    text.split(TAPPABLE).map((part, index) => (index % 2 === 1 ? code(part) : part)),
  )
