import { createHash } from "node:crypto"
import { lstat, mkdir, readdir, rename, rmdir, unlink } from "node:fs/promises"
import { basename, join } from "node:path"
import {
  type Delivered,
  type Outbox,
  type OutboxContents,
  type OutboxItem,
  type OutboxRequest,
  workspaceError,
} from "@untether/machine"
import { Effect, Either } from "effect"
import { onDisk, unlessAbsent } from "../error.ts"
import { gitIn } from "../git.ts"
import { hideFromStatus } from "../hide-from-status.ts"
import { pruneFolders } from "../prune-folders.ts"
import type { Guard } from "./guard.ts"
import { numbered } from "./save.ts"
import { sendable } from "./send.ts"
import { type Member, membersOf } from "./zip.ts"

const SET_ASIDE = ".skipped"
/** A file's times come from a coarser clock than ours, which can be a tick behind. */
const CLOCK_TICK = 20

/** Things get deleted here, so a link must not be able to make it stand for another of the project's folders. */
const ownFolder = (guard: Guard, folder: string) =>
  Effect.filterOrFail(
    guard.admit(folder),
    ({ path, linked }) => path !== "" && !linked,
    () => workspaceError("refused", `\`${folder}\` must be a directory of its own, not a link. Remove it.`),
  )

const markOf = (members: ReadonlyArray<Member>) =>
  createHash("sha256")
    .update(JSON.stringify(members.map(({ path, stats }) => [path, stats.ino, stats.size, stats.ctimeMs])))
    .digest("hex")

const itself = (outbox: Pick<Member, "path" | "real">, name: string) => {
  const [path, real] = [join(outbox.path, name), join(outbox.real, name)]
  return onDisk(path, async (): Promise<Member> => ({ path, real, stats: await lstat(real) }))
}

/** What goes once an entry is delivered: a directory's archived files, else the entry, and never a link's target. */
const partsOf = (guard: Guard, entry: Member) =>
  entry.stats.isDirectory()
    ? Effect.flatMap(guard.admit(entry.path), (folder) => membersOf(guard, folder))
    : Effect.succeed([entry])

const setAside = Effect.fnUntraced(function* (guard: Guard, folder: string, entry: Member) {
  const aside = yield* ownFolder(guard, join(folder, SET_ASIDE))
  return yield* onDisk(entry.path, async () => {
    await mkdir(aside.real, { recursive: true })
    const taken = new Set(await readdir(aside.real))
    let name = basename(entry.path)
    for (let count = 1; taken.has(name); count++) name = numbered(basename(entry.path), count)
    await rename(entry.real, join(aside.real, name))
    return join(aside.path, name)
  })
})

/** Looks through the outbox and changes nothing. The effect that it gives sets directories aside, and has the answer. */
export const surveyOutbox = Effect.fnUntraced(function* (guard: Guard, request: OutboxRequest) {
  const outbox = yield* ownFolder(guard, request.folder)
  const names = (yield* onDisk(outbox.path, () => readdir(outbox.real).catch(unlessAbsent))) ?? []
  // Unlike the modification time, this one also moves when an old file is moved or copied in.
  const isNew = ({ stats }: Member) => stats.ctimeMs >= request.since - CLOCK_TICK

  const judge = Effect.fnUntraced(function* (name: string, room: boolean) {
    const entry = yield* itself(outbox, name)
    const found = yield* Effect.either(partsOf(guard, entry))
    if (![entry, ...Either.getOrElse(found, () => [])].some(isNew)) return undefined
    const item = yield* sendable(yield* guard.admit(entry.path), request.mostBytes)
    const skip = (why: string) => workspaceError("refused", `\`${name}\` ${why}`)
    if (item.kind === "directory" && request.directories === "off") return { unwanted: entry }
    const parts = yield* found
    if (parts.length === 0) return yield* skip("has no files that can be sent.")
    if (!room) return yield* skip(`is past the limit of ${request.mostFiles} a run. Use \`/file get\` for it.`)
    return { ...item, mark: markOf(parts) }
  })

  const moveAside = (name: string, entry: Member) =>
    Effect.match(setAside(guard, outbox.path, entry), {
      onSuccess: (path) => `\`${name}\` is a directory. It was moved to \`${path}\`.`,
      onFailure: ({ message }) => message,
    })

  const send: Array<OutboxItem> = []
  const skips: Array<readonly [name: string, reason: Effect.Effect<string>]> = []
  for (const name of names.filter((name) => name !== SET_ASIDE).sort()) {
    const verdict = yield* Effect.either(judge(name, send.length < request.mostFiles))
    if (Either.isLeft(verdict)) skips.push([name, Effect.succeed(verdict.left.message)])
    else if (verdict.right && "mark" in verdict.right) send.push(verdict.right)
    else if (verdict.right) skips.push([name, moveAside(name, verdict.right.unwanted)])
  }
  const skipped = Effect.forEach(skips, ([name, reason]) => Effect.map(reason, (message) => ({ name, message })))
  return Effect.map(skipped, (skipped): OutboxContents => ({ send, skipped }))
})

export const clearOutbox = Effect.fnUntraced(function* (guard: Guard, request: Delivered) {
  const outbox = yield* ownFolder(guard, request.folder)
  const remove = Effect.fnUntraced(function* ({ path, mark }: OutboxItem) {
    const parts = yield* partsOf(guard, yield* itself(outbox, basename(path)))
    if (markOf(parts) !== mark) return
    for (const { real } of parts) yield* onDisk(path, () => unlink(real).then(() => pruneFolders(outbox.real, real)))
  })
  yield* Effect.forEach(request.delivered, (item) => Effect.ignoreLogged(remove(item)))
  yield* Effect.ignore(onDisk(outbox.path, () => rmdir(outbox.real)))
})

export const hideOutbox = Effect.fnUntraced(function* (guard: Guard, { root, folder }: Outbox) {
  const outbox = yield* ownFolder(guard, folder)
  yield* Effect.catchIf(
    hideFromStatus(gitIn(root), outbox.real),
    ({ reason }) => reason === "not-a-repository",
    () => Effect.void,
  )
})
