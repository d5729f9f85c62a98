import { close, open, read } from "node:fs"
import { readdir } from "node:fs/promises"
import { Iterable as Iter } from "effect"

/** Small enough to come from Node's shared pool. */
const PIECE_BYTES = 4000

/**
 * A file of `/proc`, or nothing if its process has gone. These have no size, for which `readFile` takes 64 KB each,
 * and a search reads hundreds.
 */
export const readProc = (path: string, encoding: BufferEncoding = "utf8"): Promise<string> =>
  new Promise((resolve) => {
    const readOn = (file: number, buffer: Buffer, length: number) =>
      read(file, buffer, length, buffer.length - length, null, (error, more) => {
        if (error || more === 0) return close(file, () => resolve(error ? "" : buffer.toString(encoding, 0, length)))
        const isFull = length + more === buffer.length
        readOn(file, isFull ? Buffer.concat([buffer], buffer.length * 4) : buffer, length + more)
      })
    open(path, "r", (error, file) => (error ? resolve("") : readOn(file, Buffer.allocUnsafe(PIECE_BYTES), 0)))
  })

/** A busy machine has more processes than we have descriptors, and one at a time would wait on each read in turn. */
const PROCESSES_AT_ONCE = 32

/** What `look` finds of these processes, or else of all, in order. */
export const mapProcesses = async <A>(
  look: (pid: number) => Promise<A | undefined>,
  pids?: ReadonlyArray<number>,
): Promise<Array<A>> => {
  const all = pids ?? (await readdir("/proc")).map(Number).filter(Number.isInteger)
  const found: Array<A | undefined> = []
  for (const some of Iter.chunksOf(all, PROCESSES_AT_ONCE)) found.push(...(await Promise.all(some.map(look))))
  return found.filter((each) => each !== undefined)
}
