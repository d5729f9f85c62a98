import { Effect } from "effect"
import { quit } from "./exit.ts"
import { Shell } from "./shell.ts"

export const MOST_MEGABYTES = 10

/** All that is piped in, or nothing if that is over the limit. `onData` is called as it comes. */
export const readInput = Effect.fnUntraced(function* (onData?: () => void) {
  const { input } = yield* Shell
  const read = async () => {
    const chunks: Array<Uint8Array> = []
    let size = 0
    for await (const chunk of input()) {
      onData?.()
      size += chunk.length
      if (size > MOST_MEGABYTES * 2 ** 20) return undefined
      chunks.push(chunk)
    }
    return Buffer.concat(chunks).toString()
  }
  return yield* Effect.tryPromise({ try: read, catch: (error) => quit(1, `The input could not be read: ${error}`) })
})
