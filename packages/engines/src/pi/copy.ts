import { engineError, type Host, type SessionMark } from "@untether/core"
import { Effect, Schema } from "effect"
import { markNotFound } from "../copies.ts"
import { lenient } from "../fields.ts"
import { linesOf } from "../session-files.ts"
import type { Options } from "./options.ts"
import { startUnprompted } from "./queries.ts"
import { sessionGone } from "./rpc.ts"
import { SessionState, Switched } from "./schema.ts"

const decodePrompt = lenient(
  Schema.parseJson(
    Schema.Struct({
      id: Schema.String,
      message: Schema.Struct({ role: Schema.Literal("user"), timestamp: Schema.Number }),
    }),
  ),
)

/** `get_entries` gives the whole session in one line, which can be longer than we read. */
const entryAt = async (file: string, mark: string) => {
  for await (const line of linesOf(file)) {
    const entry = line.includes(mark) ? decodePrompt(line) : undefined
    if (entry?.message.timestamp.toString() === mark) return entry.id
  }
}

export const copySession = Effect.fnUntraced(function* (
  host: Host,
  options: Options,
  cwd: string,
  { sessionId, mark }: SessionMark,
) {
  if (sessionId.startsWith("-")) return yield* sessionGone()
  const rpc = yield* startUnprompted(host, options, cwd, ["--session", sessionId])
  const { sessionFile = "" } = yield* rpc.request("get_state", {}, SessionState)
  const entryId = yield* Effect.tryPromise({ try: () => entryAt(sessionFile, mark), catch: sessionGone })
  if (entryId === undefined) return yield* markNotFound("Pi")
  const { cancelled } = yield* rpc.request("fork", { entryId }, Switched)
  if (cancelled) return yield* engineError("One of Pi's extensions kept it from copying the session.")
  return (yield* rpc.request("get_state", {}, SessionState)).sessionId
}, Effect.scoped)
