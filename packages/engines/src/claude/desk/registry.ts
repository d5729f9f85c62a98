// Each running Claude Code keeps a file that says which session it has, and what that is doing.
import { readFile } from "node:fs/promises"
import { join } from "node:path"
import { type DeskPlace, entriesOf } from "@untether/core"
import { Effect, Either, Schema } from "effect"
import { maybe } from "../../fields.ts"
import { configFolder } from "../about.ts"

const text = maybe(Schema.String)

const Entry = Schema.Struct({
  pid: Schema.Positive,
  sessionId: Schema.String,
  cwd: Schema.String,
  kind: Schema.Literal("interactive"),
  entrypoint: Schema.Literal("cli"),
  /** On Linux, the process's start in ticks. */
  procStart: text,
  status: text,
  statusUpdatedAt: maybe(Schema.Number),
  waitingFor: text,
  name: text,
  nameSource: text,
  nameSince: maybe(Schema.Number),
  sessionSince: maybe(Schema.Number),
})
export type Entry = typeof Entry.Type
const decodeEntry = Schema.decode(Schema.parseJson(Entry))

const read = (path: string) => Effect.tryPromise(() => readFile(path, "utf8"))

/** A terminal that was killed leaves its file, and its pid may go to another process. */
const isRunning = ({ pid, procStart }: Entry) =>
  process.platform === "linux" && procStart !== undefined
    ? Effect.map(read(`/proc/${pid}/stat`), (stat) => stat.split(") ").at(-1)?.split(" ")[19] === procStart)
    : Effect.succeed(Either.isRight(Either.try(() => process.kill(pid, 0))))

/** The sessions that are open in a terminal. */
export const openSessions = Effect.fnUntraced(function* (place: DeskPlace) {
  const folder = join(configFolder(place), "sessions")
  const names = (yield* entriesOf(folder)).flatMap(({ name }) => (/^\d+\.json$/.test(name) ? name : []))
  return yield* Effect.allSuccesses(
    names.map((name) =>
      Effect.flatMap(read(join(folder, name)), decodeEntry).pipe(
        Effect.tap((entry) => Effect.filterOrFail(isRunning(entry), Boolean)),
      ),
    ),
  )
})

/** A name that is made up from the folder says nothing, and one from before `/clear` is another session's. */
export const titleOf = ({ name, nameSource, nameSince = 0, sessionSince = 0 }: Entry) =>
  nameSource === "derived" || nameSince < sessionSince ? undefined : name

export const urgencyOf = ({ status = "" }: Entry) => ["busy", "waiting"].indexOf(status)
