import { createServer, type IncomingMessage, type ServerResponse } from "node:http"
import { Effect, FiberSet, Schema, type Scope } from "effect"

const Bound = Schema.Struct({ port: Schema.Number })

/** Serves HTTP on a free loopback port until the scope ends, and gives its URL. A caller who leaves interrupts `handle`. */
export const serveOnLoopback = Effect.fnUntraced(function* (
  handle: (request: IncomingMessage, response: ServerResponse) => Effect.Effect<unknown>,
): Effect.fn.Return<string, never, Scope.Scope> {
  const fork = yield* FiberSet.makeRuntime()
  const server = createServer((request, response) => {
    const fiber = fork(handle(request, response))
    response.on("close", () => fiber.unsafeInterruptAsFork(fiber.id()))
  })
  yield* Effect.acquireRelease(
    Effect.async<void>((resume) => void server.listen(0, "127.0.0.1", () => resume(Effect.void))),
    () => Effect.sync(() => server.close().closeAllConnections()),
  )
  return `http://127.0.0.1:${Schema.decodeUnknownSync(Bound)(server.address()).port}`
})
