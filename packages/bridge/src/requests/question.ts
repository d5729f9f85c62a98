import { bold, type Display, gist, inline, italic, lines, paragraphs, renderMarkdown, untappable } from "@untether/chat"
import type { Question } from "@untether/core"
import type { Card, Gesture } from "./card.ts"

const MOST_BUTTONS = 30
const NO_QUESTION: Question = { text: "", options: [] }

export const questionCard = (
  questions: ReadonlyArray<Question>,
  index: number,
  ticked: ReadonlyArray<number>,
  display: Display,
): Card => {
  const { text, options, multiple } = questions[index] ?? NO_QUESTION
  const needsListing =
    options.length > MOST_BUTTONS || options.some(({ label, description }) => description || label.length > 40)
  return {
    body: paragraphs(
      inline("❓ ", questions.length > 1 && `${index + 1}/${questions.length} `, renderMarkdown(text, display)),
      needsListing &&
        lines(
          ...options.map(({ label, description }) =>
            inline("• ", bold(renderMarkdown(label)), description && inline(": ", renderMarkdown(description))),
          ),
        ),
    ),
    summary: untappable(gist(renderMarkdown(text).text, 120)),
    hint: multiple && italic("Tick all that apply, then tap Done."),
    buttons: [
      ...options.slice(0, MOST_BUTTONS).map(({ label }, at) => [
        {
          label: `${multiple ? (ticked.includes(at) ? "☑ " : "☐ ") : ""}${gist(renderMarkdown(label).text, 60) || "(blank)"}`,
          data: String(at),
        },
      ]),
      [
        { label: "Other (type reply)", data: "other" },
        ...(multiple ? [{ label: "Done", data: "done", style: "primary" as const }] : []),
      ],
    ],
  }
}

type Outcome =
  { readonly answer: ReadonlyArray<string> } | { readonly toast: string; readonly ticked: ReadonlyArray<number> }

export const answerQuestion = (
  { options, multiple }: Question = NO_QUESTION,
  ticked: ReadonlyArray<number>,
  gesture: Gesture,
): Outcome => {
  const labels = (chosen: ReadonlyArray<number>) =>
    options.filter((_, at) => chosen.includes(at)).map(({ label }) => label)
  if ("text" in gesture) return { answer: [...labels(ticked), gesture.text] }
  if (gesture.action === "done")
    return ticked.length > 0 ? { answer: labels(ticked) } : { toast: "Tick at least one, or type your answer.", ticked }
  const at = Number(gesture.action)
  const option = options[at]
  if (!option) return { toast: "Type your answer as a reply to the question.", ticked }
  if (!multiple) return { answer: [option.label] }
  const toggled = ticked.includes(at) ? ticked.filter((each) => each !== at) : [...ticked, at]
  return { toast: gist(labels(toggled).join(", "), 150) || "Nothing ticked.", ticked: toggled }
}
