import type { Dirent } from "node:fs"
import { readdir } from "node:fs/promises"
import { join } from "node:path"
import { clip } from "@untether/core/text"
import { Effect, Option, Schema, Stream } from "effect"
import { onDisk } from "../error.ts"
import { type Admitted, Fenced, type Guard, makeGuard } from "./guard.ts"
import { Entry, entryAt, readFile } from "./read.ts"

export const PAGE = 20
const PREVIEW_LINES = 25
const PREVIEW_CHARACTERS = 2000

export const Browse = Schema.Struct({ ...Fenced.fields, offset: Schema.optional(Schema.NonNegativeInt) })
export type Browse = typeof Browse.Type

export const Listing = Schema.TaggedStruct("Listing", {
  path: Schema.String,
  /** One page, directories first. */
  entries: Schema.Array(Entry),
  total: Schema.Number,
})
export const Preview = Schema.TaggedStruct("Preview", {
  file: Entry,
  /** Absent for a binary file. */
  text: Schema.optional(Schema.String),
  truncated: Schema.Boolean,
})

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

export const browse = Effect.fnUntraced(function* (request: Browse) {
  const guard = yield* makeGuard(request)
  const admitted = yield* guard.admit(request.path)
  const entry = yield* entryAt(admitted)
  return entry.kind === "file" ? yield* preview(guard, entry) : yield* list(guard, admitted, request.offset ?? 0)
})
