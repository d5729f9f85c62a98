import { collapsed, type Display, lines, paragraphs, type RichText, renderMarkdown } from "@untether/chat"
import type { AgentMessage } from "@untether/core"
import { Array as Arrays } from "effect"

const BLOCKS: ReadonlyArray<string> = ["quote", "pre"]

/** A quote cannot hold another block. */
const renderLine = ({ text }: AgentMessage): RichText => {
  const rendered = renderMarkdown(text)
  return { ...rendered, spans: rendered.spans.filter(({ style }) => !BLOCKS.includes(style)) }
}

/** The agent's messages in order, with each stretch of narration folded away. Each is Markdown of its own. */
export const renderSaid = (messages: ReadonlyArray<AgentMessage>, display: Display): RichText => {
  if (!Arrays.isNonEmptyReadonlyArray(messages)) return paragraphs()
  const groups = Arrays.groupWith(messages, (a, b) => Boolean(a.narration && b.narration))
  return paragraphs(
    ...groups.map((group) =>
      group[0].narration ? collapsed(lines(...group.map(renderLine))) : renderMarkdown(group[0].text, display),
    ),
  )
}
