// To keep an absent control file from being made, a Linux sandbox mounts something read-only in its place while a
// command runs. Those show outside the sandbox too, and stay behind if it is killed. Codex's are empty, read-only files.
// Ours are empty folders, which git never lists, marked with the sticky bit.
import { execFile } from "node:child_process"
import { readFile, rm, rmdir } from "node:fs/promises"
import { join } from "node:path"
import { promisify } from "node:util"
import { Effect } from "effect"
import { entriesOf, lstatIfThere, realLocation } from "../disk.ts"
import { CONTROL_NAMES } from "./control-files.ts"

export const PLACEHOLDER_FOLDER_MODE = 0o1700

export const isPlaceholder = (
  name: string,
  { size, mode }: { readonly size: number; readonly mode: number },
): boolean => size === 0 && (mode & 0o222) === 0 && CONTROL_NAMES.includes(name)

/** Whether a folder is a placeholder, provided that it is empty. */
export const hasPlaceholderMark = ({ mode }: { readonly mode: number }): boolean =>
  (mode & 0o1777) === PLACEHOLDER_FOLDER_MODE

/** What has this name in a project. */
export const kindAt = Effect.fnUntraced(function* (project: string, name: string) {
  const path = join(project, name)
  const file = yield* lstatIfThere(path)
  if (!file) return "nothing"
  if (file.isSymbolicLink()) return "link"
  if (!file.isDirectory()) return isPlaceholder(name, file) ? "placeholder file" : "real"
  return hasPlaceholderMark(file) && (yield* entriesOf(path)).length === 0 ? "placeholder folder" : "real"
})

/** The mount points of every process that we may look at. The kernel writes odd characters in octal. */
const mountPoints = Effect.gen(function* () {
  const processes = (yield* entriesOf("/proc")).filter(({ name }) => /^\d+$/.test(name))
  const tables = yield* Effect.forEach(
    processes,
    ({ name }) => Effect.promise(() => readFile(`/proc/${name}/mountinfo`, "utf8").catch(() => "")),
    { concurrency: 8 },
  )
  const decoded = (text = "") =>
    text.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8)))
  return new Set([...new Set(tables)].flatMap((table) => table.split("\n").map((line) => decoded(line.split(" ")[4]))))
})

const removeUnmounted = Effect.fnUntraced(function* (files: ReadonlyArray<string>, folders: ReadonlyArray<string>) {
  const mounted = yield* mountPoints
  for (const path of [...files, ...folders].filter((each) => !mounted.has(each)))
    yield* Effect.ignore(Effect.tryPromise(() => (files.includes(path) ? rm : rmdir)(path)))
})

/** Each command in our sandbox holds a shared lock on the project. */
const removeUnlocked = (project: string, folders: ReadonlyArray<string>) =>
  Effect.ignore(Effect.tryPromise(() => promisify(execFile)("flock", ["-xn", project, "rmdir", ...folders])))

/**
 * Removes a project's placeholders, except those that a running command is still held by. `unmarked` names folders
 * that count as placeholders if they are empty.
 */
export const removeStalePlaceholders = Effect.fnUntraced(function* (cwd: string, unmarked: ReadonlyArray<string> = []) {
  const present = (yield* entriesOf(cwd)).map(({ name }) => name)
  const names = present.filter((name) => CONTROL_NAMES.includes(name))
  const project = yield* realLocation(cwd)
  const kinds = yield* Effect.forEach(names, (name) => kindAt(project, name))
  const ofKind = (kind: (typeof kinds)[number]) =>
    names.flatMap((name, at) => (kinds[at] === kind ? [join(project, name)] : []))
  const [files, folders] = [ofKind("placeholder file"), ofKind("placeholder folder")]
  const others = unmarked.flatMap((name) => (present.includes(name) ? [join(project, name)] : []))
  if (files.length + others.length > 0) yield* removeUnmounted(files, others)
  if (folders.length > 0) yield* removeUnlocked(project, folders)
})
