import type { Prompt } from "@untether/core"
import { Deferred, Effect } from "effect"
import { quit, USAGE } from "../exit.ts"
import { MOST_MEGABYTES, readInput } from "../input.ts"
import { warn } from "../shell.ts"

/** A program that starts us often leaves a pipe open, and never writes to it. */
const FIRST_INPUT_SECONDS = 3

const readPiped = (started: Deferred.Deferred<void>) =>
  Effect.filterOrFail(
    readInput(() => Deferred.unsafeDone(started, Effect.void)),
    (text) => text !== undefined,
    () => quit(USAGE, `The input is over ${MOST_MEGABYTES} MB. Save it, and name the file in the prompt.`),
  )

const giveUp = (started: Deferred.Deferred<void>) =>
  Effect.matchEffect(Effect.timeout(started, `${FIRST_INPUT_SECONDS} seconds`), {
    onSuccess: () => Effect.never,
    onFailure: () =>
      Effect.as(
        warn(
          `Nothing was piped in within ${FIRST_INPUT_SECONDS} s, so this runs without it. Add \`-\` to wait for it, or \`</dev/null\` not to.`,
        ),
        "",
      ),
  })

/** The arguments, followed by what is piped in. With none, or with a last one of `-`, it waits for the input. */
export const readPrompt = Effect.fnUntraced(function* (words: ReadonlyArray<string>) {
  const asksToWait = words.at(-1) === "-"
  const typed = (asksToWait ? words.slice(0, -1) : words).join(" ").trim()
  const started = yield* Deferred.make<void>()
  const reading = readPiped(started)
  const piped = yield* asksToWait || words.length === 0 ? reading : Effect.raceFirst(reading, giveUp(started))
  if (typed && piped.trim()) return { text: `${typed}\n\n${piped.trimEnd()}`, literal: true } satisfies Prompt
  return typed || piped.trim() || (yield* quit(USAGE, "There is no prompt. Give one as an argument, or pipe it in."))
})
