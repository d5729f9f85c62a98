import { basename, join } from "node:path"
import { type DeskPlace, type Host, realLocation, type StoredSession, statIfThere } from "@untether/core"

import { Effect, Option, Schema } from "effect"
import { filesIn } from "../files.ts"
import { describeUpTo, firstRow, lastRow, newestFiles, type SessionFile } from "../session-files.ts"
import { Content, textOf } from "../stream-json/messages.ts"
import { configFolder } from "./about.ts"

export const SESSION_ID = /^\w[\w-]*$/

const projectFolders = (host: DeskPlace) => filesIn(join(configFolder(host), "projects"))

/** The CLI cuts a longer name here, and adds a hash. */
const LONGEST_NAME = 200

const foldersOf = Effect.fnUntraced(function* (host: DeskPlace, cwd: string) {
  const name = (yield* realLocation(cwd)).replace(/[^a-zA-Z0-9]/g, "-")
  if (name.length <= LONGEST_NAME) return [join(configFolder(host), "projects", name)]
  return (yield* projectFolders(host)).filter((folder) => basename(folder).startsWith(name.slice(0, LONGEST_NAME)))
})

const unflagged = Schema.optional(Schema.Literal(false))

const PromptRow = Schema.Struct({
  type: Schema.Literal("user"),
  isMeta: unflagged,
  isSidechain: unflagged,
  cwd: Schema.String,
  message: Schema.Struct({ content: Content }),
}).pipe(Schema.filter(({ message }) => !/^<(local-command-|command-name>)/.test(textOf(message.content))))

const TitleRow = Schema.Struct({ type: Schema.Literal("custom-title"), customTitle: Schema.String })
const TITLE_WITHIN = 2 ** 16

export const storedSessions = Effect.fnUntraced(function* (host: Host, cwd: string, limit: number) {
  const here = yield* realLocation(cwd)
  const files = yield* Effect.forEach(yield* foldersOf(host, cwd), (folder) => newestFiles(folder))
  const describe = Effect.fnUntraced(function* ({ path, name, updatedAt }: SessionFile) {
    const prompt = yield* firstRow(path, PromptRow)
    // `/a/b` and `/a-b` share a folder.
    if (!prompt || (yield* realLocation(prompt.cwd)) !== here) return undefined
    const named = yield* lastRow(path, TitleRow, TITLE_WITHIN)
    const typed = textOf(prompt.message.content)
    const title = named?.customTitle ?? typed.match(/<command-name>([^<]*)</)?.[1] ?? typed
    return { id: basename(name, ".jsonl"), title, updatedAt } satisfies StoredSession
  })
  return yield* describeUpTo(files.flat(), limit, describe)
})

/** The CLI writes replies of its own to the file without printing them. */
const ReplyRow = Schema.Struct({
  type: Schema.Literal("assistant"),
  uuid: Schema.String,
  isSidechain: unflagged,
  message: Schema.Struct({ model: Schema.String.pipe(Schema.filter((model) => model !== "<synthetic>")) }),
})

/** Finds a session's file, which is under another directory's folder if the session began there. */
export const sessionFile = Effect.fnUntraced(function* (host: DeskPlace, cwd: string, id: string) {
  const among = (folders: ReadonlyArray<string>) =>
    Effect.findFirst(
      folders.map((folder) => join(folder, `${id}.jsonl`)),
      (path) => Effect.map(statIfThere(path), Boolean),
    )
  const near = yield* among(yield* foldersOf(host, cwd))
  return Option.getOrUndefined(Option.isSome(near) ? near : yield* among(yield* projectFolders(host)))
})

/** The id of the model's last message in a session's file. */
export const lastReply = (file: string) => Effect.map(lastRow(file, ReplyRow), (row) => row?.uuid)

const WordsRow = Schema.Struct({
  type: Schema.Literal("assistant"),
  isSidechain: unflagged,
  timestamp: Schema.Date,
  message: Schema.Struct({ content: Content }),
}).pipe(Schema.filter(({ message }) => textOf(message.content).trim() !== ""))

/** The last that the model has said in a session's file, unless that was before `since`. */
export const lastWords = (file: string, since: number) =>
  Effect.map(lastRow(file, WordsRow), (row) =>
    row && row.timestamp.getTime() >= since ? textOf(row.message.content) : "",
  )

const CostRow = Schema.Struct({ type: Schema.Literal("cost-state"), totalCostUSD: Schema.Number })

/** Where the running total of a process that resumes this session starts. Each process saves it as it exits. */
export const savedCost = (file: string) => Effect.map(lastRow(file, CostRow), (row) => row?.totalCostUSD ?? 0)
