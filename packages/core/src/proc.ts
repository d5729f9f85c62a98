import { close, open, read } from "node:fs"
import { readdir } from "node:fs/promises"
import { promisify } from "node:util"
import { Iterable as Iter } from "effect"

const [opened, readInto, closed] = [promisify(open), promisify(read), promisify(close)]

/** Small enough to come from Node's shared pool. */
const PIECE_BYTES = 4000

/**
 * A file of `/proc`, or nothing if its process has gone. These have no size, for which `readFile` takes 64 KB each,
 * and a search reads hundreds.
 */
export const readProc = async (path: string, encoding: BufferEncoding = "utf8"): Promise<string> => {
  const file = await opened(path, "r").catch(() => undefined)
  if (file === undefined) return ""
  try {
    let buffer = Buffer.allocUnsafe(PIECE_BYTES)
    for (let length = 0; ; ) {
      const { bytesRead } = await readInto(file, buffer, length, buffer.length - length, null)
      if (bytesRead === 0) return buffer.toString(encoding, 0, length)
      length += bytesRead
      if (length === buffer.length) buffer = Buffer.concat([buffer], length * 4)
    }
  } catch {
    return ""
  } finally {
    await closed(file)
  }
}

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
