import { Chunk, Effect, Either, type Schema, Stream } from "effect"
import { decodeOrSkip, makeSkipLog, type Skip } from "./skipped.ts"

/** A longer line is dropped as it arrives, so it is never held whole. */
export const MAX_LINE_BYTES = 32 * 2 ** 20

const NEWLINE = 0x0a

/** Turns each input into outputs and skips, a chunk at a time, and logs the skips. */
const mapOrSkip = <In, Out, E>(
  inputs: Stream.Stream<In, E>,
  source: string,
  read: (input: In, outputs: Array<Out>, skips: Array<Skip>) => void,
): Stream.Stream<Out, E> =>
  Stream.suspend(() => {
    const log = makeSkipLog(source)
    return Stream.mapChunksEffect(inputs, (chunk) => {
      const outputs: Array<Out> = []
      const skips: Array<Skip> = []
      for (const input of chunk) read(input, outputs, skips)
      return Effect.as(Effect.forEach(skips, log, { discard: true }), Chunk.unsafeFromArray(outputs))
    })
  })

/** Splits on LF alone, and as bytes, so that neither U+2028 nor a chunk's end can break a line or a character. */
export const splitLines = <E>(
  bytes: Stream.Stream<Uint8Array, E>,
  source: string,
  limit = MAX_LINE_BYTES,
): Stream.Stream<string, E> =>
  Stream.suspend(() => {
    let parts: Array<Uint8Array> = []
    let size = 0
    const hold = (part: Uint8Array) => {
      size += part.length
      if (size > limit) parts = []
      else parts.push(part)
    }
    const feed = (piece: Uint8Array, lines: Array<string>, skips: Array<Skip>) => {
      const buffer = Buffer.from(piece.buffer, piece.byteOffset, piece.length)
      let from = 0
      for (let end = buffer.indexOf(NEWLINE); end >= 0; end = buffer.indexOf(NEWLINE, from)) {
        const length = size + end - from
        if (length > limit) skips.push({ reason: `is longer than ${limit} bytes`, bytes: () => length })
        else if (size > 0) lines.push(Buffer.concat([...parts, buffer.subarray(from, end)]).toString())
        else if (end > from) lines.push(buffer.toString("utf8", from, end))
        parts = []
        size = 0
        from = end + 1
      }
      if (from < buffer.length) hold(buffer.subarray(from))
    }
    return mapOrSkip(Stream.concat(bytes, Stream.succeed(Uint8Array.of(NEWLINE))), source, feed)
  })

const parseJson = (line: string): Either.Either<unknown, Skip> =>
  Either.try({
    try: () => JSON.parse(line),
    catch: () => ({ reason: "is not JSON", bytes: () => Buffer.byteLength(line) }),
  })

/** Decodes each line once. Engines add events without notice, so what does not fit is logged under `source` and skipped. */
export const decodeLines = <A, I>(schema: Schema.Schema<A, I>, source = "an engine") => {
  const decode = decodeOrSkip(schema)
  return <E>(lines: Stream.Stream<string, E>): Stream.Stream<A, E> =>
    mapOrSkip<string, A, E>(lines, source, (line, messages, skips) => {
      const message = Either.flatMap(parseJson(line), decode)
      if (Either.isRight(message)) messages.push(message.right)
      else skips.push(message.left)
    })
}

/** Like `Stream.runForEach`, without its cost for each element. */
export const consume = <A, E, E2, R>(stream: Stream.Stream<A, E>, handle: (item: A) => Effect.Effect<unknown, E2, R>) =>
  Stream.runForEachChunk(stream, (chunk) => Effect.forEach(chunk, handle, { discard: true }))
