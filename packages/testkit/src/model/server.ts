import type { IncomingMessage, ServerResponse } from "node:http"
import { text } from "node:stream/consumers"
import { describeCause } from "@untether/core"
import { Clock, Effect } from "effect"
import { serveOnLoopback } from "../loopback.ts"
import { json, type ModelResponse } from "./dialect.ts"
import { anthropic } from "./dialects/anthropic.ts"
import { chat } from "./dialects/chat.ts"
import { gemini } from "./dialects/gemini.ts"
import { responses } from "./dialects/responses.ts"
import { nextReply, type Seen } from "./script.ts"

const DIALECTS = [anthropic, chat, gemini, responses]

/** A request that the script answered: when it came, when each chunk of its reply went, and when that ended. */
export interface ModelTurn extends Seen {
  readonly at: number
  readonly sent: Array<{ readonly at: number; readonly chunk: string }>
  doneAt?: number
}

const send = Effect.fnUntraced(function* (
  to: ServerResponse,
  { status, headers, chunks }: ModelResponse,
  drip = 0,
  sent: ModelTurn["sent"] = [],
) {
  to.writeHead(status, headers)
  for (const chunk of chunks) {
    to.write(chunk)
    sent.push({ at: yield* Clock.currentTimeMillis, chunk })
    if (drip > 0) yield* Effect.sleep(drip)
  }
  to.end()
})

/** A model API on loopback that follows `nextReply`, so that real agent CLIs run with no account and no network. */
export const serveModel = Effect.gen(function* () {
  const turns: Array<ModelTurn> = []

  const answer = Effect.fnUntraced(function* (request: IncomingMessage, response: ServerResponse) {
    const { url: path = "", method, headers } = request
    const body = yield* Effect.promise(() => text(request))
    const at = yield* Clock.currentTimeMillis
    const dialect = DIALECTS.find(({ route }) => method === "POST" && route.test(path))
    if (!dialect) return yield* send(response, json(404, {}))
    const { seen, respond } = yield* dialect.read({ path, headers, body })
    if (!seen) return yield* send(response, respond())
    const turn: ModelTurn = { ...seen, at, sent: [] }
    turns.push(turn)
    const { move, sleep, drip } = nextReply(seen)
    if (sleep > 0) yield* Effect.sleep(sleep)
    yield* send(response, respond(move), drip, turn.sent)
    turn.doneAt = yield* Clock.currentTimeMillis
  })

  // As a 400, which no CLI retries, so that a changed format or a faulty script shows at once.
  const url = yield* serveOnLoopback((request, response) =>
    Effect.catchAllCause(answer(request, response), (cause) =>
      send(response, json(400, { error: { message: describeCause(cause) } })),
    ),
  )
  return { url, turns }
})
export type ScriptedModel = Effect.Effect.Success<typeof serveModel>
