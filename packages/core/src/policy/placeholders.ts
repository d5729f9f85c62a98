// To keep an absent control file from being made, a Linux sandbox mounts an empty, read-only file in its place while a
// command runs. Those show outside the sandbox too, and stay behind if it is killed.
import { lstat, readFile, rm } from "node:fs/promises"
import { join } from "node:path"
import { Effect } from "effect"
import { entriesOf, realLocation } from "../disk.ts"
import { ENGINE_FILES } from "./control-files.ts"

export const isPlaceholder = (
  name: string,
  { size, mode }: { readonly size: number; readonly mode: number },
): boolean => size === 0 && (mode & 0o222) === 0 && ENGINE_FILES.includes(name)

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

/** Removes a project's placeholders, except those that a running command is still held by. */
export const removeStalePlaceholders = Effect.fnUntraced(function* (project: string) {
  const names = (yield* entriesOf(project)).flatMap((entry) =>
    entry.isFile() && ENGINE_FILES.includes(entry.name) ? [entry.name] : [],
  )
  const found = yield* Effect.filter(names, (name) =>
    Effect.promise(() =>
      lstat(join(project, name)).then(
        (file) => isPlaceholder(name, file),
        () => false,
      ),
    ),
  )
  if (found.length === 0) return
  const [folder, mounted] = [yield* realLocation(project), yield* mountPoints]
  for (const path of found.map((name) => join(folder, name)))
    if (!mounted.has(path)) yield* Effect.ignore(Effect.tryPromise(() => rm(path)))
})
