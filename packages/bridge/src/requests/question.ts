import { bold, gist, inline, lines, paragraphs, sentence } from "@untether/chat"
import type { Question } from "@untether/core"
import type { Ask } from "./asking.ts"

const MOST_BUTTONS = 30

export const questionAsk = (
  question: Question,
  index: number,
  count: number,
): Omit<Ask<ReadonlyArray<string>>, "envelope"> => {
  const { text, options, multiple } = question
  const ticked = new Set<number>()
  const answered = (value: ReadonlyArray<string>) => ({ value, verdict: `→ ${value.join(", ")}` })
  const tickedLabels = () => options.filter((_, at) => ticked.has(at)).map(({ label }) => label)
  const needsListing =
    options.length > MOST_BUTTONS || options.some(({ label, description }) => description || label.length > 40)
  return {
    body: paragraphs(
      inline("❓ ", count > 1 && `${index + 1}/${count} `, sentence(text)),
      needsListing &&
        lines(...options.map(({ label, description }) => inline("• ", bold(label), description && `: ${description}`))),
    ),
    hint: multiple ? "Tick all that apply, then tap Done." : undefined,
    buttons: () => [
      ...options.slice(0, MOST_BUTTONS).map(({ label }, at) => [
        {
          label: `${multiple ? (ticked.has(at) ? "☑ " : "☐ ") : ""}${gist(label, 60) || "(blank)"}`,
          data: String(at),
        },
      ]),
      [
        { label: "Other (type reply)", data: "other" },
        ...(multiple ? [{ label: "Done", data: "done", style: "primary" as const }] : []),
      ],
    ],
    onTap: (action) => {
      if (action === "done")
        return ticked.size > 0 ? answered(tickedLabels()) : "Tick at least one, or type your answer."
      const option = options[Number(action)]
      if (!option) return "Type your answer as a message."
      if (!multiple) return answered([option.label])
      if (!ticked.delete(Number(action))) ticked.add(Number(action))
      return gist(tickedLabels().join(", "), 150) || "Nothing ticked."
    },
    onText: (typed) => answered([...tickedLabels(), typed]),
    takesAnyText: true,
    unreachable: ["The user could not be reached."],
  }
}
