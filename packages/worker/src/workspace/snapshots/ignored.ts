import { rarestFirst } from "@untether/machine"

export const IGNORED_CAP = {
  files: 2000,
  bytes: 100 * 2 ** 20,
  /** Of files that the store does not have yet. The rest follow with later snapshots, so none is slow. */
  newBytes: 20 * 2 ** 20,
} as const

export interface Candidate {
  readonly path: string
  readonly size: number
  /** How the store has it. */
  readonly held: "current" | "stale" | "no"
}

/** The ignored files to store: within the cap, and adding no more than `room` bytes to the cache. */
export const chooseIgnored = <C extends Candidate>(candidates: ReadonlyArray<C>, room: number): Array<C> => {
  const share = ({ size }: Candidate) => 1 / IGNORED_CAP.files + size / IGNORED_CAP.bytes
  const left = { ...IGNORED_CAP, room } as Record<keyof typeof IGNORED_CAP | "room", number>
  return rarestFirst(candidates, ({ path }) => path, share).filter(({ size, held }) => {
    const [written, fresh] = [held === "current" ? 0 : size, held === "no" ? size : 0]
    if (left.files === 0 || size > left.bytes || written > left.room || fresh > left.newBytes) return false
    left.files--
    left.bytes -= size
    left.room -= written
    left.newBytes -= fresh
    return true
  })
}
