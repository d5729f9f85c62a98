import type { Dirent } from "node:fs"
import { readdir } from "node:fs/promises"
import { join } from "node:path"
import { clip } from "@untether/core/text"
import { type Browse, type Entry, Listing, PAGE, Preview } from "@untether/machine"
import { Effect, Option, Stream } from "effect"
import { onDisk } from "../error.ts"
import type { Admitted, Guard } from "./guard.ts"
import { entryAt, readFile } from "./read.ts"

const PREVIEW_LINES = 25
const PREVIEW_CHARACTERS = 2000

const isHidden = (name: string) =>
  (name.startsWith(".") && name !== ".env.example") || name === "node_modules" || name === "__pycache__"

const list = Effect.fnUntraced(function* (guard: Guard, folder: Admitted, offset: number) {
  const describe = (path: string) => Effect.flatMap(guard.admit(path), entryAt)
  // Only links cost a look at the disk before the page is chosen.
  const sight = Effect.fnUntraced(function* (child: Dirent) {
    const path = join(folder.path, child.name)
    if (isHidden(child.name)) return []
    if (child.isSymbolicLink() || folder.linked) return Option.toArray(yield* Effect.option(describe(path)))
    const ordinary = child.isFile() || child.isDirectory()
    return ordinary && guard.allows(path) ? [{ path, kind: child.isFile() ? "file" : "directory" }] : []
  })
  const children = yield* onDisk(folder.path, () => readdir(folder.real, { withFileTypes: true }))
  const byName = new Intl.Collator("en", { numeric: true }).compare
  const visible = (yield* Effect.forEach(children, sight))
    .flat()
    .sort((one, other) => byName(one.kind, other.kind) || byName(one.path, other.path))
  const entries = yield* Effect.allSuccesses(visible.slice(offset, offset + PAGE).map(({ path }) => describe(path)))
  return Listing.make({ path: folder.path, entries, total: visible.length })
})

const preview = Effect.fnUntraced(function* (guard: Guard, file: Entry) {
  const start = Option.getOrElse(yield* Stream.runHead(readFile(guard, file.path)), () => new Uint8Array())
  if (start.includes(0)) return Preview.make({ file, truncated: false })
  const whole = new TextDecoder().decode(start).trimEnd()
  const text = clip(whole.split("\n", PREVIEW_LINES).join("\n"), PREVIEW_CHARACTERS)
  return Preview.make({ file, text, truncated: text !== whole || start.length < file.size })
})

export const browse = Effect.fnUntraced(function* (guard: Guard, request: Browse) {
  const admitted = yield* guard.admit(request.path)
  const entry = yield* entryAt(admitted)
  return entry.kind === "file" ? yield* preview(guard, entry) : yield* list(guard, admitted, request.offset ?? 0)
})
