import { type Command, collection, LIMITS, type Run } from "@untether/bridge/api"
import { bold, clip, counted } from "@untether/chat"
import { STEP_OUTPUT } from "@untether/core"
import { Duration, Effect, Schema } from "effect"
import { makePresentable, postOutput } from "../output/show.ts"

const StepOutputs = Schema.Struct({
  commands: Schema.Array(
    Schema.Struct({
      command: Schema.String,
      exitCode: Schema.optional(Schema.Number),
      failed: Schema.Boolean,
      output: Schema.String,
    }),
  ),
  /** Earlier commands had output too, past the run's cap. */
  partial: Schema.Boolean,
})
export type StepOutputs = typeof StepOutputs.Type

/** By chat and run. They lapse when the run leaves the history. */
export const stepOutputs = collection("step-outputs", StepOutputs, Duration.days(LIMITS.historyDays))

/** As a terminal would have shown them. */
export const transcriptOf = ({ commands, partial }: StepOutputs): string =>
  [
    ...(partial ? ["[the output of earlier commands was not kept]"] : []),
    ...commands.map(({ command, output, exitCode, failed }) => {
      const outcome = exitCode ? `\n✗ exit ${exitCode}` : failed ? "\n✗ failed" : ""
      return `$ ${command}\n${output}${outcome}`
    }),
  ].join("\n\n")

/** Gives a function that stores what a run's commands wrote, and gives a button for it if there is any. */
export const makeKeepOutput = Effect.gen(function* () {
  const records = yield* stepOutputs
  const presentable = yield* makePresentable
  return Effect.fnUntraced(function* ({ job, activity: { outputs } }: Run) {
    const commands: Array<StepOutputs["commands"][number]> = []
    for (const { work, state } of outputs.steps) {
      if (work.kind !== "command") continue
      const output = yield* presentable(work.output ?? "")
      const command = yield* presentable(clip(work.command, STEP_OUTPUT.command))
      if (output !== "") commands.push({ command, exitCode: work.exitCode, failed: state === "failed", output })
    }
    if (commands.length === 0) return undefined
    yield* records.set(job.place.at.chat, job.id, { commands, partial: outputs.overflowed })
    return { label: "Output", data: `output:show:${job.id}` }
  })
})

export const showOutput: Command = {
  name: "output",
  onTap: Effect.fnUntraced(function* (tap) {
    const kept = yield* (yield* stepOutputs).get(tap.place.at.chat, tap.id)
    if (!kept) return { toast: "That output is no longer kept." }
    const heading = bold(`Output of ${counted(kept.commands.length, "command")}`)
    return yield* Effect.as(postOutput(tap, { heading, output: transcriptOf(kept), name: "output.txt" }), {})
  }),
}
