import { diffRows } from "../../src/diff-rows.ts"
import { toast } from "../state/toast.ts"
import { linked } from "./link.tsx"

/** Further than this, a wrapped line would have no room left on a phone. */
const DEEPEST_INDENT = 12

/** A long row wraps under its own indent, clear of the signs, so that it cannot pass for another row. */
const Diff = ({ text }: { text: string }) => (
  <pre class="diff">
    {diffRows(text).map(({ kind, sign, text, line }) => (
      <div class={kind}>
        <i data-line={line} />
        <b>{sign}</b>
        <span style={{ "--indent": Math.min(Math.max(text.search(/[^ ]/), 0), DEEPEST_INDENT) }}>{text}</span>
      </div>
    ))}
  </pre>
)

export const CodeBlock = ({ text, language }: { text: string; language: string | undefined }) => {
  const copy = () =>
    navigator.clipboard.writeText(text).then(
      () => toast("Copied."),
      () => toast("The browser would not copy that. Select it instead."),
    )
  return (
    <figure>
      <figcaption>
        <span>{language}</span>
        <button type="button" onClick={copy}>
          Copy
        </button>
      </figcaption>
      {language === "diff" ? <Diff text={text} /> : <pre>{linked(text)}</pre>}
    </figure>
  )
}
