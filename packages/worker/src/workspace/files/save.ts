import { randomUUID } from "node:crypto"
import { closeSync, openSync, type PathLike, renameSync, rmSync } from "node:fs"
import { link, mkdir, open, rename, rm, stat } from "node:fs/promises"
import { basename, dirname, join, parse } from "node:path"
import { codeOf } from "@untether/core"
import { Entry, type Upload, workspaceError } from "@untether/machine"
import { Effect } from "effect"
import { onDisk, unlessAbsent } from "../error.ts"
import type { Guard } from "./guard.ts"
import { tooLarge } from "./read.ts"

const plainName = (name: string) =>
  basename(name.replaceAll("\\", "/"))
    .replace(/\p{Cc}/gu, "_")
    .trim()
    .replace(/^\.{0,2}$/, "upload.bin")

/** `name.ext`, `name_1.ext`, `name_2.ext`… */
export const numbered = (file: string, count: number): string => {
  const { name, ext } = parse(file)
  return count === 0 ? file : `${name}_${count}${ext}`
}

/** A name for a file that is not finished yet, beside where it will go. */
export const draftIn = (folder: string) => join(folder, `.untether-${randomUUID()}.part`)

/** Takes the name with an empty file, and moves the draft over that. */
const reserveAndRename = async (draft: PathLike, destination: PathLike) => {
  closeSync(openSync(destination, "wx", 0o600))
  try {
    // In the same tick, so that the empty file is there as briefly as can be.
    renameSync(draft, destination)
  } catch (error) {
    rmSync(destination, { force: true })
    throw error
  }
}

/**
 * Gives a draft its name unless that is taken, so two writers can never both win. A hard link does it in one step, but
 * exFAT and many shares have none, and each refuses with an error of its own.
 */
export const claim = (draft: PathLike, destination: PathLike): Promise<boolean> =>
  link(draft, destination)
    .catch((error) => (codeOf(error) === "EEXIST" ? Promise.reject(error) : reserveAndRename(draft, destination)))
    .then(
      () => true,
      (error) => (codeOf(error) === "EEXIST" ? false : Promise.reject(error)),
    )

/** A file on its way in, which appears whole or not at all. What is not committed goes with the scope. */
export const openDraft = Effect.fnUntraced(function* (guard: Guard, upload: Upload) {
  const asked = upload.name === undefined ? upload.path : `${upload.path || "."}/${plainName(upload.name)}`
  const { path, real } = yield* guard.admit(asked)
  const existing = yield* onDisk(path, () => stat(real).catch(unlessAbsent))
  if (existing?.isDirectory())
    return yield* workspaceError("refused", `\`${path || "."}\` is a directory. End it with \`/\` to save inside it.`)

  const folder = yield* guard.admit(dirname(path))
  const draft = draftIn(folder.real)
  const mode = upload.force && existing ? existing.mode & 0o777 : 0o666
  const file = yield* Effect.acquireRelease(
    onDisk(path, () => mkdir(folder.real, { recursive: true }).then(() => open(draft, "ax", mode))),
    (file) => Effect.ignore(onDisk(path, () => file.close().then(() => rm(draft, { force: true })))),
  )
  let size = 0

  /** A chunk that it has already is passed over. */
  const write = Effect.fnUntraced(function* (offset: number, bytes: Uint8Array) {
    if (offset + bytes.length <= size) return
    if (offset !== size) return yield* workspaceError("failed", `Part of \`${path}\` was lost. Send it again.`)
    if (size + bytes.length > upload.mostBytes) return yield* tooLarge(path, upload.mostBytes)
    yield* onDisk(path, () => file.appendFile(bytes))
    size += bytes.length
  }, Effect.uninterruptible)

  const commit = Effect.gen(function* () {
    yield* onDisk(path, () => file.sync())
    for (let count = 0; ; count++) {
      const name = numbered(basename(path), count)
      // Judged again: the transfer took time, and a numbered name may be denied where the first was not.
      const chosen = yield* guard.admit(`./${join(folder.path, name)}`)
      const destination = join((yield* guard.admit(`./${folder.path}`)).real, name)
      const saved = yield* onDisk(path, () =>
        upload.force ? rename(draft, destination).then(() => true) : claim(draft, destination),
      )
      if (saved) return Entry.make({ path: chosen.path, name, kind: "file", size })
    }
  })
  return { write, commit }
})
export type Draft = Effect.Effect.Success<ReturnType<typeof openDraft>>
