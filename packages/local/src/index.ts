import { randomBytes } from "node:crypto"
import { createServer } from "node:http"
import * as HttpMiddleware from "@effect/platform/HttpMiddleware"
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import { Transport, TransportDown } from "@untether/chat"
import { Effect, Layer } from "effect"
import { makeApp } from "./app.ts"
import { makeMemoryChat } from "./memory-chat.ts"

export * from "./memory-chat.ts"
export { LOCAL_USER } from "./person-side.ts"

export interface LocalOptions {
  /** By default, any free one. */
  readonly port?: number | undefined
  /** By default, a random one. */
  readonly token?: string | undefined
  /** Gets the page's address. That holds the token, so show it to the user and keep it out of logs. */
  readonly onReady: (url: string) => Effect.Effect<void>
}

const serve = Effect.fnUntraced(function* ({
  port = 0,
  token = randomBytes(16).toString("hex"),
  onReady,
}: LocalOptions) {
  const chat = yield* makeMemoryChat()
  const node = createServer()
  const server = yield* NodeHttpServer.make(() => node, { host: "127.0.0.1", port }).pipe(
    Effect.mapError(
      ({ cause }) =>
        new TransportDown({
          message: `The local chat could not listen on port ${port} (${cause}). Choose another port.`,
        }),
    ),
  )
  // An open page never hangs up, and closing the server would wait for it.
  yield* Effect.addFinalizer(() => Effect.sync(() => node.close().closeAllConnections()))
  const bound = server.address._tag === "TcpAddress" ? server.address.port : port
  // A trace would hold the URL, and so the token.
  yield* HttpMiddleware.withTracerDisabledWhenEffect(server.serve(makeApp(chat, bound, token)), () => true)
  yield* onReady(`http://127.0.0.1:${bound}/${token}`)
  return chat.transport
})

/** The local chat: a `Transport` whose other end is a page on loopback. Its chat and its sender are `LOCAL_USER`. */
export const layerLocal = (options: LocalOptions): Layer.Layer<Transport, TransportDown> =>
  Layer.scoped(Transport, serve(options))
