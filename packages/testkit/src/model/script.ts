import { Schema } from "effect"
import { type Step, stepsOf, withoutSteps } from "../steps.ts"

/** A conversation, whichever vendor's format it came in. */
export interface Seen {
  /** The user's turns, oldest first. */
  readonly prompts: ReadonlyArray<string>
  /** The tools' outputs since the newest prompt. */
  readonly results: ReadonlyArray<string>
  readonly model: string
  readonly images: number
}

const ToolStep = Schema.Literal("bash", "read", "write", "edit", "ask", "plan", "todo", "tool")
const isToolStep = Schema.is(ToolStep)

export interface Call extends Step {
  readonly name: typeof ToolStep.Type
}

export type Move = { readonly text: string } | { readonly call: Call } | { readonly status: number }

/** Milliseconds before the reply, and between its chunks. */
export interface Pace {
  readonly sleep: number
  readonly drip: number
}

/** Without the middle of a long briefing, so that a history fits one message. */
const gist = (prompt: string) => withoutSteps(prompt).replace(/^([\s\S]{80})[\s\S]+([\s\S]{80})$/, "$1 … $2")

const moveOf = (step: Step, { prompts, results, model, images }: Seen): Move | undefined => {
  const { name, argument } = step
  if (isToolStep(name)) return { call: { ...step, name } }
  if (name === "fail") return { status: Number(argument) }
  if (name === "say") return { text: argument.replaceAll("\\n", "\n") }
  if (name === "say64") return { text: Buffer.from(argument, "base64").toString() }
  if (name === "results") return { text: `results: ${results.join(" ; ")}` }
  if (name === "about") return { text: `model ${model}, ${images} images` }
  if (name === "history") return { text: `history: ${prompts.map(gist).join(" ; ")}` }
}

/**
 * The scripted model's whole mind: the newest prompt spells out what to do. With no answering step, it says `ok`.
 *
 * - One tool call each: `[[bash: command]]`, `[[read: path]]`, `[[write: path | text]]`, `[[edit: path | old | new]]`,
 *   `[[ask: question | option | ...]]`, `[[plan: text]]`, `[[todo: item | ...]]` and `[[tool: name | JSON]]`.
 * - `[[sleep: ms]]` waits before the next step, and `[[drip: ms]]` between the chunks of its reply.
 * - `[[say: text]]` answers, with `\n` for a line break, and `[[say64: base64]]` does so with any text.
 * - `[[history]]` answers with every prompt, `[[results]]` with the tools' outputs, and `[[about]]` with the model's
 *   name and the number of images. `[[fail: status]]` answers with that HTTP error.
 */
export const nextReply = (seen: Seen): Pace & { readonly move: Move } => {
  const pace = { sleep: 0, drip: 0 }
  let callsMade = 0
  for (const step of stepsOf(seen.prompts.at(-1) ?? "")) {
    if (callsMade < seen.results.length) callsMade += Number(isToolStep(step.name))
    else if (step.name === "sleep") pace.sleep += Number(step.argument)
    else if (step.name === "drip") pace.drip = Number(step.argument)
    else {
      const move = moveOf(step, seen)
      if (move) return { ...pace, move }
    }
  }
  return { ...pace, move: { text: "ok" } }
}
