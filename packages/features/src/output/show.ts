import { origins, Secrets, Setup, Spool, type TapCall } from "@untether/bridge/api"
import { lines, pre, type RichText, rich } from "@untether/chat"
import { mask } from "@untether/config"
import { secretVariables, yieldToIo } from "@untether/core"
import { Effect, Stream } from "effect"
import { post, replyingTo } from "../destination.ts"
import { joinBinary, lastLines, piecesOf, readable } from "./readable.ts"

/** The most output that one message shows. It leaves room for a heading, and for tabs to be expanded. */
const SHOWN_IN_MESSAGE = 3000

export const fitsMessage = (output: string) => output.length <= SHOWN_IN_MESSAGE

/** All of it, or else its end, which a file then follows. */
export const outputBlock = (output: string) =>
  pre(fitsMessage(output) ? output : lastLines(output, { characters: SHOWN_IN_MESSAGE / 2, lines: 30 }))

/** For output that is presentable already. */
export const outputFile = (name: string, output: string) =>
  Effect.flatMap(Spool, (spool) => spool.bytes(name, Stream.encodeText(Stream.make(output, "\n"))))

/** Gives a function that makes output fit to send: readable, and without the config's or the environment's secrets. */
export const makePresentable = Effect.gen(function* () {
  const { redact } = yield* Secrets
  const variables = secretVariables({ ...(yield* Setup).env })
  return Effect.fnUntraced(function* (raw: string) {
    const done: Array<string> = []
    for (const piece of piecesOf(raw)) {
      // A long log must not keep every chat waiting.
      if (done.length > 0) yield* yieldToIo
      done.push(yield* redact(mask(readable(piece), variables)))
    }
    return joinBinary(done.join("")).trimEnd()
  })
})

/** Answers a tap with output. A reply to that leads where a reply to the tapped message would. */
export const postOutput = Effect.fnUntraced(function* (
  tap: TapCall,
  { heading, output, name }: { readonly heading: RichText; readonly output: string; readonly name: string },
) {
  const tapped = yield* (yield* origins).get(tap.place.at.chat, tap.messageId)
  const origin = tapped && { ...tapped, about: undefined }
  const file = fitsMessage(output) ? [] : [{ origin, body: rich(""), file: yield* outputFile(name, output) }]
  yield* post(replyingTo(tap), { origin, body: lines(heading, outputBlock(output)) }, ...file)
})
