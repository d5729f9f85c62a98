import { format, parse } from "node:path"
import { problem } from "@untether/bridge/api"
import { DENY_GLOBS, type Webhook } from "@untether/config"
import { Workspace } from "@untether/machine"
import { Clock, Effect, Stream } from "effect"
import type { Location } from "./template.ts"

/** A trigger may name any folder, so the deny rules judge its whole path. */
const fenced = (path: string, mostBytes = Number.POSITIVE_INFINITY) => ({
  root: "/",
  allowPrivate: true,
  denyGlobs: DENY_GLOBS,
  path: `.${path}`,
  mostBytes,
})

export const readWhole = Effect.fnUntraced(function* ({ path }: Location, mostBytes: number) {
  const workspace = yield* Workspace
  const { kind } = yield* workspace.describeDownload(fenced(path, mostBytes))
  if (kind !== "file") return yield* problem(`\`${path}\` is a folder. Name a file.`)
  return Buffer.concat([...(yield* Stream.runCollect(workspace.download(fenced(path, mostBytes))))])
})

const stamped = (path: string, now: number) => {
  const { dir, name, ext } = parse(path)
  return format({ dir, ext, name: `${name}_${new Date(now).toISOString().replace(/[-:]|\.\d+/g, "")}` })
}

/** Writes a file whole or not at all, and says where it went. */
export const writeWhole = Effect.fnUntraced(function* (
  { folder, path }: Location,
  bytes: Uint8Array,
  onConflict: Webhook["on_conflict"],
) {
  const workspace = yield* Workspace
  if (!(yield* workspace.leadsInto({ folder, path })))
    return yield* problem(`The file would lie outside \`${folder}\`, so it was not written.`)
  const force = onConflict === "overwrite"
  const taken = !force && (yield* Effect.isSuccess(workspace.describeDownload(fenced(path))))
  if (taken && onConflict === "error") return yield* problem(`\`${path}\` exists already, and was left as it is.`)
  const free = taken ? stamped(path, yield* Clock.currentTimeMillis) : path
  return `/${(yield* workspace.save({ ...fenced(free), force }, Stream.make(bytes))).path}`
})
