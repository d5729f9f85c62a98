import { join } from "node:path"
import { type Confinement, foldersAbove, isInside } from "@untether/core"

export interface Mount {
  readonly path: string
  readonly access: "write" | "read" | "hide"
}

/**
 * What to mount over a read-only root, outermost first. Each folder on the way to a protected path is mounted onto
 * itself, because a mount point cannot be renamed: moving it would put that path out from under its protection.
 */
export const mountsFor = ({ project, home, writable, hidden, readOnly, absent, pinned }: Confinement): Array<Mount> => {
  const protectedPaths = [home, ...readOnly, ...absent.map((name) => join(project, name))]
  // Where a path is listed twice, the stricter entry comes later and wins.
  const wanted = new Map<string, Mount["access"]>([
    ...[project, ...writable].map((path) => [path, "write"] as const),
    ...protectedPaths.map((path) => [path, "read"] as const),
    ...hidden.map((path) => [path, "hide"] as const),
  ])
  const around = (path: string) => foldersAbove(path).flatMap((folder) => wanted.get(folder) ?? [])[0] ?? "read"
  const mounts = [...wanted]
    .map(([path, access]) => ({ path, access }))
    .filter(({ path, access }) =>
      access === "read" ? around(path) === "write" : access !== around(path) || access === "write",
    )
  // A command can make a control file in a new subfolder anyway, so those that were found by name need no pins.
  const fixed = mounts.filter(({ path, access }) => access !== "read" || !isInside(project, path))
  const pins = [...new Set([...pinned, ...fixed.flatMap(({ path }) => foldersAbove(path))])]
    .filter((path) => !wanted.has(path) && around(path) === "write")
    .map((path): Mount => ({ path, access: "write" }))
  return [...mounts, ...pins].sort((one, other) => one.path.length - other.path.length)
}
