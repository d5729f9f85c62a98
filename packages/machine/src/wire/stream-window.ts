// The RPC library sends a stream's next chunk only once the last is acknowledged, which costs a round trip for each.
// These two ends let several chunks be on their way, while the library at each end still sees one at a time.
import type { FromClientEncoded, FromServerEncoded } from "@effect/rpc/RpcMessage"
import { Schema } from "effect"

export const CHUNKS_AHEAD = 8

/** Stands between the RPC library and the link. `receive` throws if the other end breaks a rule. */
export type End = (
  transmit: (call: string, message: unknown) => void,
  deliver: (message: unknown) => void,
) => { readonly send: (message: unknown) => void; readonly receive: (message: unknown) => void }

export const servingEnd: End = (transmit, deliver) => {
  const unacknowledged = new Map<string, number>()
  return {
    send: (given) => {
      const message = given as FromServerEncoded
      const requestId = "requestId" in message ? message.requestId : ""
      transmit(requestId, message)
      if (message._tag !== "Chunk") return void unacknowledged.delete(requestId)
      const count = (unacknowledged.get(requestId) ?? 0) + 1
      unacknowledged.set(requestId, count)
      if (count < CHUNKS_AHEAD) deliver({ _tag: "Ack", requestId })
    },
    receive: (given) => {
      // The caller is trusted: it can run anything here.
      const message = given as FromClientEncoded
      if (message._tag !== "Ack") return deliver(message)
      const count = unacknowledged.get(message.requestId)
      if (count) unacknowledged.set(message.requestId, count - 1)
      if (count === CHUNKS_AHEAD) deliver(message)
    },
  }
}

/** What these hold is decoded by the call's own Schema. A defect that belongs to no call is not one of them. */
const Answer = Schema.Union(
  Schema.TaggedStruct("Chunk", { requestId: Schema.String, values: Schema.Unknown }),
  Schema.TaggedStruct("Exit", { requestId: Schema.String, exit: Schema.Unknown }),
)
const isAnswer = Schema.is(Answer)

export const callingEnd: End = (transmit, deliver) => {
  /** The calls that are under way. One is `reading` while the library has a chunk that it has not acknowledged. */
  const calls = new Map<string, { readonly held: Array<typeof Answer.Type>; reading: boolean }>()

  const deliverNext = (id: string) => {
    const call = calls.get(id)
    const answer = call?.held.shift()
    if (call) call.reading = answer !== undefined
    if (answer?._tag === "Exit") calls.delete(id)
    if (answer) deliver(answer)
  }

  return {
    send: (given) => {
      const message = given as FromClientEncoded
      const id = message._tag === "Request" ? message.id : "requestId" in message ? message.requestId : ""
      transmit(id, message)
      if (message._tag === "Request") calls.set(id, { held: [], reading: false })
      else if (message._tag === "Ack") deliverNext(id)
      else calls.delete(id)
    },
    receive: (answer) => {
      if (!isAnswer(answer)) throw new TypeError("A message is not an answer.")
      const call = calls.get(answer.requestId)
      if (!call) return
      if (call.held.push(answer) > CHUNKS_AHEAD) throw new RangeError("A stream ran too far ahead.")
      if (!call.reading) deliverNext(answer.requestId)
    },
  }
}
