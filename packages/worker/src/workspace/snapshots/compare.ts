import type { Uncompared } from "@untether/machine"
import { leadingFolders } from "../names.ts"
import type { RawChange } from "./changes.ts"
import type { Entry, Manifests } from "./manifest.ts"
import type { Sealed } from "./private.ts"

const isOpaque = (entry: Entry | undefined) => entry?.kind === "closed" || entry?.kind === "generated"
const isUnstored = (entry: Entry | undefined) => entry !== undefined && entry.kind !== "ignored"

/** What a turn's two manifests add to the difference between its trees. */
export const compare = ({ before, after }: Manifests, sealed: Sealed) => {
  /** Changed, with a version that no snapshot holds. */
  const unrecorded = new Set<string>()
  const uncompared = new Map<string, boolean>()
  /** Files that went, and that no snapshot holds. */
  const lost: Array<Entry> = []
  /** As far as anyone can tell. One tree may still lack such a file, as when it came within the cap. */
  const unchanged = new Set<string>()

  const compareFolder = (path: string, old: Entry | undefined, now: Entry | undefined) => {
    if (!isOpaque(old) && !isOpaque(now)) return
    if (!now) return void unrecorded.add(path)
    const changed = !old || (isOpaque(old) && isOpaque(now) && old.stamp !== now.stamp)
    if (changed || old.kind === "closed" || now.kind === "closed")
      uncompared.set(path, changed || !!uncompared.get(path))
  }

  const compareFile = (path: string, old: Entry | undefined, now: Entry | undefined) => {
    if (old && now && (old.stamp === now.stamp || !old.stamp || !now.stamp)) {
      if (!old.stamp || !now.stamp) uncompared.set(path, false)
      return void unchanged.add(path)
    }
    if (!isUnstored(old) && !isUnstored(now)) return
    if (old && !now) lost.push(old)
    const home = old?.kind === "output" ? before : now?.kind === "output" ? after : undefined
    const folder = home && leadingFolders(path).find((above) => home.entries.get(`${above}/`)?.kind === "generated")
    if (folder === undefined) unrecorded.add(path)
    else uncompared.set(`${folder}/`, true)
  }

  for (const path of new Set([...before.entries.keys(), ...after.entries.keys()])) {
    const [old, now] = [before.entries.get(path), after.entries.get(path)]
    if (sealed.covers(path)) continue
    if ((!old && before.blindTo(path)) || (!now && after.blindTo(path))) unchanged.add(path)
    else if (path.endsWith("/")) compareFolder(path, old, now)
    else compareFile(path, old, now)
  }

  return {
    unrecorded: [...unrecorded],
    lost,
    uncompared: [...uncompared]
      .filter(([path]) => !unrecorded.has(path))
      .map(([path, changed]): Uncompared => ({ path, changed })),
    /** What a difference between the trees, other than a rename, amounts to. */
    judge: ({ path, before: old, after: now }: RawChange): "stored" | "unrecorded" | "none" => {
      if (sealed.covers(path)) return "none"
      if (old && now) return "stored"
      if (unchanged.has(path)) return "none"
      return (old ? after : before).missed(path) ? "unrecorded" : "stored"
    },
    isIgnored: (path: string) => before.entries.has(path) || after.entries.has(path),
  }
}
export type Comparison = ReturnType<typeof compare>
