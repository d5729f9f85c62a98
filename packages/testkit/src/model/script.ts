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

/** A reply as real models give one: they think, then speak, then call any tools. */
export interface Reply {
  readonly thinking?: string
  readonly text: string
  readonly calls?: ReadonlyArray<Call>
}

export type Move = Reply | { readonly status: number; readonly message: string }

/** No person should ever be shown this. */
export const THINKING = "Privately, I am weighing up what to do."

/** Milliseconds between the chunks of a reply that calls a tool. */
const CALL_DRIP = 2

/** Milliseconds before the reply, and between its chunks. */
export interface Pace {
  readonly sleep: number
  readonly drip: number
}

/** Without the middle of a long briefing, so that a history fits one message. */
const gist = (prompt: string) => withoutSteps(prompt).replace(/^([\s\S]{80})[\s\S]+([\s\S]{80})$/, "$1 … $2")

const withLineBreaks = (text: string) => text.replaceAll("\\n", "\n")

const answerOf = (step: Step, { prompts, results, model, images }: Seen): Move | undefined => {
  const { name, argument, first, rest } = step
  if (name === "fail") return { status: Number(first), message: rest.join(" | ") || `scripted failure ${first}` }
  if (name === "say") return { text: withLineBreaks(argument) }
  if (name === "say64") return { text: Buffer.from(argument, "base64").toString() }
  if (name === "results") return { text: `results: ${results.join(" ; ")}` }
  if (name === "about") return { text: `model ${model}, ${images} images` }
  if (name === "history") return { text: `history: ${prompts.map(gist).join(" ; ")}` }
}

/** The calls that open these steps and go in one reply: reads that stand together, and calls joined by `[[and]]`. */
const callsOpening = ([step, ...later]: ReadonlyArray<Step>): ReadonlyArray<Call> => {
  if (!step || !isToolStep(step.name)) return []
  const joined =
    later[0]?.name === "and" ? later.slice(1) : step.name === "read" && later[0]?.name === "read" ? later : []
  return [{ ...step, name: step.name }, ...callsOpening(joined)]
}

/**
 * The scripted model's whole mind: the newest prompt spells out what to do. With no answering step, it says `ok`.
 *
 * - One tool call each: `[[bash: command]]`, `[[read: path]]`, `[[write: path | text]]`, `[[edit: path | old | new]]`,
 *   `[[ask: question | option | ...]]`, `[[plan: text]]`, `[[todo: item | ...]]` and `[[tool: name | JSON]]`.
 * - Reads that stand together are called in parallel, and so are any calls with `[[and]]` between them.
 * - It thinks before each reply, and says `Now step 1.` and so on before its calls, or else `[[aside: text]]`.
 * - `[[sleep: ms]]` waits before the next step, and `[[drip: ms]]` between the chunks of its reply.
 * - `[[say: text]]` answers, with `\n` for a line break, and `[[say64: base64]]` does so with any text.
 * - `[[history]]` answers with every prompt, `[[results]]` with the tools' outputs, and `[[about]]` with the model's
 *   name and the number of images. `[[fail: status | message]]` answers with that HTTP error.
 */
export const nextReply = (seen: Seen): Pace & { readonly move: Move } => {
  const steps = stepsOf(seen.prompts.at(-1) ?? "")
  let sleep = 0
  let drip: number | undefined
  let aside = `Now step ${seen.results.length + 1}.`
  let callsMade = 0
  const reply = (move: Move, usualDrip = 0) => ({
    sleep,
    drip: drip ?? usualDrip,
    move: "status" in move ? move : { ...move, thinking: THINKING },
  })
  for (const [at, step] of steps.entries()) {
    if (callsMade < seen.results.length) callsMade += Number(isToolStep(step.name))
    else if (step.name === "sleep") sleep += Number(step.argument)
    else if (step.name === "drip") drip = Number(step.argument)
    else if (step.name === "aside") aside = withLineBreaks(step.argument)
    else if (isToolStep(step.name)) return reply({ text: aside, calls: callsOpening(steps.slice(at)) }, CALL_DRIP)
    else {
      const answer = answerOf(step, seen)
      if (answer) return reply(answer)
    }
  }
  return reply({ text: "ok" })
}
