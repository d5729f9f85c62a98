import { createReadStream } from "node:fs"
import { open, readdir, stat } from "node:fs/promises"
import { join } from "node:path"
import { Array as Arrays, Effect, Option, Schema } from "effect"

export interface SessionFile {
  readonly path: string
  readonly name: string
  /** Epoch milliseconds. */
  readonly updatedAt: number
}

/** A folder's files with this ending, newest first. A missing folder has none. */
export const newestFiles = (folder: string, ending = ".jsonl"): Effect.Effect<ReadonlyArray<SessionFile>> =>
  Effect.promise(async () => {
    const names = (await readdir(folder).catch(() => [])).filter((name) => name.endsWith(ending))
    const describe = (name: string, path = join(folder, name)) =>
      stat(path).then(
        ({ mtimeMs }) => [{ path, name, updatedAt: mtimeMs }],
        () => [],
      )
    const files = await Promise.all(names.map((name) => describe(name)))
    return files.flat().sort((a, b) => b.updatedAt - a.updatedAt)
  })

const WINDOWS = [2 ** 14, 2 ** 17, 2 ** 20, 2 ** 23]

/** The lines at one end of a file, outermost first. The innermost may be cut short, and then does not parse. */
const linesAt = async (path: string, end: "first" | "last", window: number) => {
  const file = await open(path)
  try {
    const { size } = await file.stat()
    const length = Math.min(size, window)
    const position = end === "first" ? 0 : size - length
    const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position)
    const lines = buffer.toString("utf8", 0, bytesRead).split("\n")
    return { lines: end === "first" ? lines : lines.reverse(), whole: length === size }
  } finally {
    await file.close()
  }
}

const parseJson = Schema.decodeOption(Schema.parseJson())

const rowAt =
  (end: "first" | "last") =>
  <A, I>(path: string, row: Schema.Schema<A, I>, withinBytes = Number.POSITIVE_INFINITY) =>
    Effect.tryPromise(async () => {
      const decode = Schema.decodeUnknownOption(row)
      for (const window of WINDOWS) {
        const { lines, whole } = await linesAt(path, end, Math.min(window, withinBytes))
        const found = Arrays.findFirst(lines, (line) => Option.flatMap(parseJson(line), decode))
        if (Option.isSome(found) || whole || window >= withinBytes) return Option.getOrUndefined(found)
      }
    }).pipe(Effect.orElseSucceed(() => undefined))

/** The first row that fits the schema, reading no more than it takes, and 8 MB at most. An unreadable file has none. */
export const firstRow = rowAt("first")

/** As `firstRow`, from the other end. */
export const lastRow = rowAt("last")

/** Each line of a file, without holding the whole of it. Only a line feed ends a row. */
export async function* linesOf(path: string): AsyncGenerator<string> {
  let partial = ""
  for await (const chunk of createReadStream(path, "utf8")) {
    const [first, ...rest] = String(chunk).split("\n")
    partial += first
    for (const next of rest) {
      yield partial
      partial = next
    }
  }
  if (partial !== "") yield partial
}

/** Describes files in order until `limit` of them have had something to say, so that the rest are never opened. */
export const describeUpTo = Effect.fnUntraced(function* <A>(
  files: ReadonlyArray<SessionFile>,
  limit: number,
  describe: (file: SessionFile) => Effect.Effect<A | undefined>,
) {
  const found: Array<A> = []
  for (const batch of Arrays.chunksOf(files, Math.min(limit, 16))) {
    if (found.length >= limit) break
    const described = yield* Effect.forEach(batch, describe, { concurrency: "unbounded" })
    found.push(...described.filter((item) => item !== undefined))
  }
  return found.slice(0, limit)
})
