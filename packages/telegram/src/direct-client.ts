import { once } from "node:events"
import http from "node:http"
import https from "node:https"
import { json } from "node:stream/consumers"
import { Effect } from "effect"
import { fetchClient, type HttpClient, hasFile, JSON_TYPE } from "./http-client.ts"

/** Long enough that an answer usually needs no new handshake, and shorter than servers keep a connection. */
const IDLE_MILLIS = 30_000

/** Only files go by `fetch`, which is slow to load and costs more for each call. */
export const makeDirectClient = Effect.fnUntraced(function* (root: URL) {
  const { Agent, request } = root.protocol === "https:" ? https : http
  const agent = yield* Effect.acquireRelease(
    Effect.sync(() => new Agent({ keepAlive: true, timeout: IDLE_MILLIS })),
    (made) => Effect.sync(() => made.destroy()),
  )
  const files = fetchClient(globalThis)
  const call: HttpClient["call"] = async (url, params, signal) => {
    if (hasFile(params)) return files.call(url, params, signal)
    const sent = request(url, { method: "POST", headers: JSON_TYPE, agent, signal })
    // A failure after the reply has begun shows in the reply.
    const [response] = await once(sent.on("error", () => {}).end(JSON.stringify(params)), "response")
    return json(response)
  }
  return { ...files, call } satisfies HttpClient
})
