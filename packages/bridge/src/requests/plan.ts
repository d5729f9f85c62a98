import { bold, collapsed, type Display, inline, lines, paragraphs, renderMarkdown } from "@untether/chat"
import { Reply } from "@untether/core"
import type { Card, Decision, Gesture } from "./card.ts"

export const APPROVE_PLAN = "✅ Approve plan"

const REJECTED = "The user rejected this plan. Change nothing: say so briefly, and ask how they want to go on."
const DISCUSS = "The user wants to discuss this plan first. Ask what they would change, then wait for their reply."

export const planCard = (engine: string, text: string, display: Display): Card => ({
  body: paragraphs(inline("📋 ", bold(`${engine}'s plan`)), renderMarkdown(text, display)),
  // The plan is kept, folded, since the work that follows refers to it.
  summary: lines(
    `${engine}'s plan`,
    collapsed(display.drawsBlocks ? renderMarkdown(text, display) : renderMarkdown(text).text),
  ),
  buttons: [
    [
      { label: APPROVE_PLAN, data: "yes", style: "success" },
      { label: "❌ Deny", data: "no", style: "danger" },
    ],
    [{ label: "💬 Let's discuss", data: "discuss" }],
  ],
})

export const decidePlan = (gesture: Gesture): Decision => {
  if ("text" in gesture) return { reply: Reply.Deny({ reason: gesture.text }), verdict: `💬 ${gesture.text}` }
  if (gesture.action === "yes") return { reply: Reply.Approve({}), verdict: "✅ Plan approved" }
  return gesture.action === "discuss"
    ? { reply: Reply.Deny({ reason: DISCUSS }), verdict: "💬 To be discussed" }
    : { reply: Reply.Deny({ reason: REJECTED }), verdict: "❌ Plan denied" }
}
