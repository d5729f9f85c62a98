import { join } from "node:path"
import { fingerprint, type Host, realLocation, type StoredSession, withoutBriefing } from "@untether/core"
import { Effect, Schema } from "effect"
import { keyed } from "../fields.ts"
import { filesIn, textIn } from "../files.ts"
import { describeUpTo, firstRow, newestFiles, type SessionFile } from "../session-files.ts"
import { geminiFolder } from "./about.ts"

const Projects = Schema.parseJson(Schema.Struct({ projects: keyed(Schema.String) }))
const Header = Schema.Struct({ sessionId: Schema.String, kind: Schema.optional(Schema.String) })

/** Even a session with no prompt begins with a message of context in the user's name. */
const TypedPrompt = Schema.Struct({
  type: Schema.Literal("user"),
  content: Schema.NonEmptyArray(Schema.Struct({ text: Schema.optional(Schema.String) })),
}).pipe(Schema.filter(({ content }) => !content[0].text?.startsWith("<session_context>")))

/** Fails where Gemini has never run. */
const chatsFolder = Effect.fnUntraced(function* (host: Host, cwd: string) {
  const index = yield* textIn(join(geminiFolder(host), "projects.json"))
  const { projects } = yield* Schema.decode(Projects)(index)
  const slug = yield* Effect.fromNullable(projects[cwd] ?? projects[yield* realLocation(cwd)])
  return join(geminiFolder(host), "tmp", slug, "chats")
})

const describe = Effect.fnUntraced(function* ({ path, updatedAt }: SessionFile) {
  const header = yield* firstRow(path, Header)
  const prompt = header && header.kind !== "subagent" ? yield* firstRow(path, TypedPrompt) : undefined
  return header && prompt && { id: header.sessionId, title: withoutBriefing(prompt.content[0].text ?? ""), updatedAt }
})

export const storedSessions = (host: Host, cwd: string, limit: number): Effect.Effect<ReadonlyArray<StoredSession>> =>
  chatsFolder(host, cwd).pipe(
    Effect.flatMap(newestFiles),
    Effect.flatMap((files) => describeUpTo(files, limit, describe)),
    Effect.orElseSucceed(() => []),
  )

/** Changes when a session's file does. The file's name ends in the start of the id. */
export const sessionRevision = (host: Host, cwd: string, sessionId: string): Effect.Effect<string> =>
  chatsFolder(host, cwd).pipe(
    Effect.flatMap((folder) => filesIn(folder, `-${sessionId.slice(0, 8)}.jsonl`)),
    Effect.flatMap(fingerprint),
    Effect.orElseSucceed(() => ""),
  )
