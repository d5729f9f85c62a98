import {
  type DriverSession,
  decodeLines,
  EngineError,
  failure,
  type Host,
  type Prompt,
  type RunEvent,
  type SessionOptions,
  unexpectedExit,
} from "@untether/core"
import { Deferred, Effect, Stream } from "effect"
import { userMessage } from "../stream-json/messages.ts"
import { Event, events, initial, translate } from "./translate.ts"

const THREAD_ID = /^T-[\w-]+$/

// Without `--no-archive-after-execute` a thread is archived on exit, and can never be continued.
const PROTOCOL = ["--execute", "--stream-json", "--stream-json-input", "--no-archive-after-execute", "--no-ide"]

/** Amp would go on to wait for a login code, and its sign-in address is not ours to pass on. */
const unlessSigningIn = (line: string) =>
  line.startsWith("No API key found")
    ? new EngineError({ kind: "login", message: "Amp is not signed in. Run `amp login`, or set `AMP_API_KEY`." })
    : Effect.succeed(line)

const GONE = /thread.*(not found|does not exist|archived)/i

const noticeGone = (event: RunEvent) =>
  event._tag === "Completed" && event.failure && GONE.test(event.failure.message)
    ? events.failed({ ...event.failure, kind: "session-gone" })
    : event

/** A thread. Each of its turns is a process, whose input is closed after the prompt. */
export const openSession = Effect.fnUntraced(function* (mode: string | undefined, host: Host, given: SessionOptions) {
  let thread = given.resume
  let stop: Deferred.Deferred<void> | undefined
  if (thread !== undefined && !THREAD_ID.test(thread))
    return yield* new EngineError({ kind: "session-gone", message: "That is not an Amp thread id." })

  const output = Effect.fnUntraced(function* (prompt: Prompt, model: string | undefined) {
    const args = [...(thread ? ["threads", "continue", thread] : []), ...PROTOCOL, ...(mode ? [`--mode=${mode}`] : [])]
    const child = yield* host.spawn({ command: "amp", args, cwd: given.cwd })
    yield* child.send(userMessage(prompt))
    yield* child.closeInput
    return Stream.mapEffect(child.lines, unlessSigningIn).pipe(
      decodeLines(Event, "Amp"),
      Stream.mapAccum(initial, translate(model)),
      Stream.flattenIterables,
      Stream.concat(Effect.map(child.exit, (ending) => events.failed(failure(unexpectedExit("Amp", ending).message)))),
    )
  })

  const turn = Effect.fnUntraced(function* (prompt: Prompt, model: string | undefined) {
    stop = yield* Deferred.make<void>()
    return Stream.unwrapScoped(output(prompt, model)).pipe(
      Stream.map((event) => {
        if (event._tag !== "Action") thread = event.sessionId ?? thread
        return noticeGone(event)
      }),
      // Amp has no message for cancelling, so its process is ended.
      Stream.interruptWhenDeferred(stop),
      Stream.concat(Stream.succeed(events.cancelled())),
    )
  })

  return {
    run: (prompt, { model } = given.settings) => Stream.unwrap(turn(prompt, model ?? mode)),
    interrupt: Effect.suspend(() => (stop ? Deferred.succeed(stop, undefined) : Effect.void)).pipe(Effect.asVoid),
  } satisfies DriverSession
})
