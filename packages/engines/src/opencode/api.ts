import { randomBytes } from "node:crypto"
import { once } from "node:events"
import { Agent, type IncomingMessage, request } from "node:http"
import { createServer } from "node:net"
import { json } from "node:stream/consumers"
import * as NodeStream from "@effect/platform-node/NodeStream"
import { decodeLines, EngineError, engineError, splitLines, unknownResponse } from "@untether/core"
import { Chunk, Effect, identity, Option, Schema, Stream } from "effect"
import { LOOPBACK, listenOnLoopback } from "../loopback.ts"
import { ServerEvent } from "./schema.ts"

export const USER = "opencode"

/** OpenCode does not say which port it took, so we choose one. */
const freePort = Effect.suspend(() => {
  const server = createServer()
  return Effect.zipLeft(
    listenOnLoopback(server),
    Effect.promise(() => once(server.close(), "close")),
  )
})

const DATA = "data:"
const dataIn = (line: string) => (line.startsWith(DATA) ? Option.some(line.slice(DATA.length)) : Option.none())

/** A client for the HTTP API that `opencode acp` also serves. Its own agent keeps the password away from any proxy. */
export const makeApi = Effect.gen(function* () {
  const port = yield* freePort
  const password = randomBytes(24).toString("base64url")
  const agent = yield* Effect.acquireRelease(
    Effect.sync(() => new Agent()),
    (held) => Effect.sync(() => held.destroy()),
  )

  const send = (route: string, directory?: string, body?: object) =>
    Effect.async<IncomingMessage, EngineError>((resume) => {
      const path = directory === undefined ? route : `${route}?directory=${encodeURIComponent(directory)}`
      const method = body ? "POST" : "GET"
      const headers = body && { "content-type": "application/json" }
      const outgoing = request({ host: LOOPBACK, port, path, method, headers, agent, auth: `${USER}:${password}` })
      outgoing.on("response", (response) => resume(Effect.succeed(response)))
      outgoing.on("error", ({ message }) =>
        resume(engineError(`OpenCode did not answer on its port (${message}). Send your message again.`)),
      )
      outgoing.end(JSON.stringify(body))
      return Effect.sync(() => void outgoing.destroy())
    })

  const ask = Effect.fnUntraced(function* <A, I>(
    route: string,
    directory: string,
    schema: Schema.Schema<A, I>,
    sent?: object,
  ) {
    const unknownForm = () => unknownResponse("OpenCode", route)
    const response = yield* send(route, directory, sent)
    const body = yield* Effect.tryPromise({ try: () => json(response), catch: unknownForm })
    if (response.statusCode === 200) return yield* Effect.mapError(Schema.decodeUnknown(schema)(body), unknownForm)
    return yield* new EngineError({
      kind: response.statusCode === 404 && route.startsWith("/session/") ? "session-gone" : "other",
      message: `OpenCode answered ${response.statusCode}: ${JSON.stringify(body)}. Try \`opencode\` in a terminal there.`,
    })
  })

  return {
    port,
    password,
    get: <A, I>(route: string, directory: string, schema: Schema.Schema<A, I>) => ask(route, directory, schema),
    /** A post whose answer matters. */
    submit: <A, I>(route: string, directory: string, body: object, schema: Schema.Schema<A, I>) =>
      ask(route, directory, schema, body),
    /** Nothing waits on the result: a request that has lapsed answers 404, and a dead process shows elsewhere. */
    post: (route: string, directory: string, body: object): Effect.Effect<void> =>
      Effect.ignoreLogged(Effect.map(send(route, directory, body), (response) => response.resume())),
    /** Succeeds once subscribed. The stream ends when the connection does. */
    subscribe: Effect.map(send("/global/event"), (response) =>
      splitLines(
        NodeStream.fromReadable<unknown, Buffer>(() => response, identity),
        "OpenCode",
      ).pipe(
        Stream.mapChunks(Chunk.filterMap(dataIn)),
        decodeLines(ServerEvent, "OpenCode"),
        Stream.orElse(() => Stream.empty),
      ),
    ),
  }
})
export type Api = Effect.Effect.Success<typeof makeApi>
