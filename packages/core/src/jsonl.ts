import { Chunk, Effect, Metric, Option, Schema, Stream } from "effect"

/** A longer line is dropped as it arrives, so it is never held whole. */
export const MAX_LINE_BYTES = 32 * 2 ** 20

const NEWLINE = 0x0a

export const skippedLines = Metric.counter("untether_skipped_lines", {
  description: "Engine output that was noise, an unknown event or too long",
})

/** Splits on LF alone, and as bytes, so that neither U+2028 nor a chunk's end can break a line or a character. */
export const splitLines = <E>(bytes: Stream.Stream<Uint8Array, E>, limit = MAX_LINE_BYTES): Stream.Stream<string, E> =>
  Stream.suspend(() => {
    let parts: Array<Uint8Array> = []
    let size = 0
    const hold = (part: Uint8Array) => {
      size += part.length
      if (size > limit) parts = []
      else parts.push(part)
    }
    const feed = (piece: Uint8Array) => {
      const buffer = Buffer.from(piece.buffer, piece.byteOffset, piece.length)
      const lines: Array<string> = []
      let from = 0
      for (let end = buffer.indexOf(NEWLINE); end >= 0; end = buffer.indexOf(NEWLINE, from)) {
        if (size + end - from > limit) skippedLines.unsafeUpdate(1, [])
        else if (size > 0) lines.push(Buffer.concat([...parts, buffer.subarray(from, end)]).toString())
        else if (end > from) lines.push(buffer.toString("utf8", from, end))
        parts = []
        size = 0
        from = end + 1
      }
      if (from < buffer.length) hold(buffer.subarray(from))
      return lines
    }
    return Stream.mapChunks(Stream.concat(bytes, Stream.succeed(Uint8Array.of(NEWLINE))), (pieces) =>
      Chunk.unsafeFromArray(Chunk.toReadonlyArray(pieces).flatMap(feed)),
    )
  })

const parseJson = Option.liftThrowable((line: string): unknown => JSON.parse(line))

/** Decodes each line once. Engines add events without notice, so what does not fit is counted and skipped. */
export const decodeLines = <A, I>(schema: Schema.Schema<A, I>) => {
  const decode = Schema.decodeUnknownOption(schema)
  const read = (line: string) => {
    const message = Option.flatMap(parseJson(line), decode)
    if (Option.isNone(message)) skippedLines.unsafeUpdate(1, [])
    return message
  }
  return <E>(lines: Stream.Stream<string, E>): Stream.Stream<A, E> => Stream.mapChunks(lines, Chunk.filterMap(read))
}

/** Like `Stream.runForEach`, without its cost for each element. */
export const consume = <A, E, E2, R>(stream: Stream.Stream<A, E>, handle: (item: A) => Effect.Effect<unknown, E2, R>) =>
  Stream.runForEachChunk(stream, (chunk) => Effect.forEach(chunk, handle, { discard: true }))
