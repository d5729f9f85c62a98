import { join, resolve } from "node:path"
import { entriesOf, expandHome, type Host, realLocation, type StoredSession } from "@untether/core"
import { Effect, Schema } from "effect"
import { describeUpTo, firstRow, lastRow, newestFiles } from "../session-files.ts"
import { agentDir } from "./about.ts"
import { flagValue, type Options } from "./options.ts"
import { Content, textOf } from "./schema.ts"

/** Whether Pi is given, or finds, an extension that is not ours. Its settings can name more. */
export const findsExtensions = Effect.fnUntraced(function* (host: Host, options: Options, cwd: string) {
  if (options.extra_args.some((flag) => /^(-e|--extension)(=|$)/.test(flag))) return true
  const folders = [agentDir(host, options), join(cwd, ".pi")].map((folder) => join(folder, "extensions"))
  const found = yield* Effect.forEach(folders, entriesOf, { concurrency: 2 })
  return found.flat().some(({ name }) => name !== "untether.js")
})

const sessionDir = (host: Host, options: Options, cwd: string) => {
  const chosen = flagValue(options, "--session-dir") ?? host.env.PI_CODING_AGENT_SESSION_DIR
  return chosen
    ? resolve(cwd, expandHome(chosen, host.home))
    : join(agentDir(host, options), "sessions", `--${cwd.slice(1).replace(/[/\\:]/g, "-")}--`)
}

const Header = Schema.Struct({ type: Schema.Literal("session"), id: Schema.String, cwd: Schema.String })
const UserMessage = Schema.Struct({ message: Schema.Struct({ role: Schema.Literal("user"), content: Content }) })
const Name = Schema.Struct({ type: Schema.Literal("session_info"), name: Schema.NonEmptyString })
const NAME_WITHIN_BYTES = 2 ** 14

/** Pi has no command that lists sessions, so its files are read. */
export const storedSessions = Effect.fnUntraced(function* (host: Host, options: Options, given: string, limit: number) {
  const cwd = yield* realLocation(given)
  return yield* describeUpTo(
    yield* newestFiles(sessionDir(host, options, cwd)),
    limit,
    Effect.fnUntraced(function* ({ path, updatedAt }): Effect.fn.Return<StoredSession | undefined> {
      const header = yield* firstRow(path, Header)
      // Directories can share a folder: `/a/b` and `/a-b` do.
      const prompt = header?.cwd === cwd ? yield* firstRow(path, UserMessage) : undefined
      if (!header || !prompt) return undefined
      const named = yield* lastRow(path, Name, NAME_WITHIN_BYTES)
      return { id: header.id, title: named?.name ?? textOf(prompt.message.content), updatedAt }
    }),
  )
})
