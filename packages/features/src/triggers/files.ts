import { format, parse } from "node:path"
import { machineFor, problem, Router } from "@untether/bridge/api"
import { DENY_GLOBS, type Webhook } from "@untether/config"
import { Clock, Effect, Stream } from "effect"
import type { Trigger } from "./target.ts"
import { renderPath } from "./template.ts"

/** A trigger may name any folder, so the deny rules judge its whole path. */
const fenced = (path: string, mostBytes = Number.POSITIVE_INFINITY) => ({
  root: "/",
  allowPrivate: true,
  denyGlobs: DENY_GLOBS,
  path: `.${path}`,
  mostBytes,
})

/** A trigger's files are on its project's machine. Only its own later firings wait with it while that is away. */
export const locateFile = Effect.fnUntraced(function* ({ project }: Trigger, template: string, data: unknown) {
  const folder = yield* (yield* Router).folderOf({ project }, { patient: true })
  const { workspace, home } = (yield* machineFor(folder)).patient
  return { workspace, ...(yield* renderPath(template, data, { ...folder, home: yield* home })) }
})
type File = Effect.Effect.Success<ReturnType<typeof locateFile>>

export const readWhole = Effect.fnUntraced(function* ({ workspace, path }: File, mostBytes: number) {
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
  { workspace, folder, path }: File,
  bytes: Uint8Array,
  onConflict: Webhook["on_conflict"],
) {
  if (!(yield* workspace.leadsInto({ folder, path })))
    return yield* problem(`The file would lie outside \`${folder}\`, so it was not written.`)
  const force = onConflict === "overwrite"
  const taken = !force && (yield* Effect.isSuccess(workspace.describeDownload(fenced(path))))
  if (taken && onConflict === "error") return yield* problem(`\`${path}\` exists already, and was left as it is.`)
  const free = taken ? stamped(path, yield* Clock.currentTimeMillis) : path
  return `/${(yield* workspace.save({ ...fenced(free), force }, Stream.make(bytes))).path}`
})
