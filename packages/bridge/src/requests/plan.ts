import { bold, inline, paragraphs, renderMarkdown } from "@untether/chat"
import { Reply } from "@untether/core"
import { denial, type Verdict } from "./approval.ts"
import type { Ask } from "./asking.ts"

export const APPROVE_PLAN = "✅ Approve plan"
export const GO_AHEAD = "The plan is approved. Go ahead."

const REJECTED = "The user rejected this plan. Change nothing: say so briefly, and ask how they want to go on."
const DISCUSS = "The user wants to discuss this plan first. Ask what they would change, then wait for their reply."

export const planBody = (engine: string, text: string) =>
  paragraphs(inline("📋 ", bold(`${engine}'s plan`)), renderMarkdown(text))

export const planAsk = (engine: string, text: string): Omit<Ask<Verdict>, "envelope"> => ({
  body: planBody(engine, text),
  buttons: () => [
    [
      { label: APPROVE_PLAN, data: "yes", style: "success" },
      { label: "❌ Deny", data: "no", style: "danger" },
    ],
    [{ label: "💬 Let's discuss", data: "discuss" }],
  ],
  onTap: (action) => {
    if (action === "yes") return { value: { reply: Reply.Approve({}) }, verdict: "✅ Plan approved" }
    return action === "discuss"
      ? { value: denial(DISCUSS), verdict: "💬 To be discussed" }
      : { value: denial(REJECTED), verdict: "❌ Plan denied" }
  },
  onText: (typed) => ({ value: denial(typed), verdict: `💬 ${typed}` }),
  unreachable: denial("The user could not be reached."),
})
