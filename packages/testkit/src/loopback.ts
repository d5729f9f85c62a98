import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http"
import { connect } from "node:net"
import { Effect, FiberSet, Schema, type Scope } from "effect"

const Bound = Schema.Struct({ port: Schema.Number })

const listen = Effect.fnUntraced(function* (server: Server) {
  yield* Effect.acquireRelease(
    Effect.async<void>((resume) => void server.listen(0, "127.0.0.1", () => resume(Effect.void))),
    () => Effect.sync(() => server.close().closeAllConnections()),
  )
  return `http://127.0.0.1:${Schema.decodeUnknownSync(Bound)(server.address()).port}`
})

/** Serves HTTP on a free loopback port until the scope ends, and gives its URL. A caller who leaves interrupts `handle`. */
export const serveOnLoopback = Effect.fnUntraced(function* (
  handle: (request: IncomingMessage, response: ServerResponse) => Effect.Effect<unknown>,
): Effect.fn.Return<string, never, Scope.Scope> {
  const fork = yield* FiberSet.makeRuntime()
  const server = createServer((request, response) => {
    const fiber = fork(handle(request, response))
    response.on("close", () => fiber.unsafeInterruptAsFork(fiber.id()))
  })
  return yield* listen(server)
})

/** A proxy that tunnels to ports on loopback. `carried` gives all that its clients have sent through it. */
export const serveProxy = Effect.suspend(() => {
  let carried = ""
  const server = createServer().on("connect", ({ url = "" }, client) => {
    const upstream = connect(Number(url.split(":").at(-1)), "127.0.0.1")
    client.write("HTTP/1.1 200 OK\r\n\r\n")
    client.on("data", (bytes) => {
      carried += bytes
    })
    client.on("error", () => upstream.destroy()).pipe(upstream)
    upstream.on("error", () => client.destroy()).pipe(client)
  })
  return Effect.map(listen(server), (url) => ({ url, carried: () => carried }))
})
