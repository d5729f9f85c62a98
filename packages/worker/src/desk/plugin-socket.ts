// The socket that plugins and hooks call. It has no route that answers a request or sends a prompt.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http"
import { text } from "node:stream/consumers"
import { MAX_LINE_BYTES, makeFork } from "@untether/core"
import { listenAt } from "@untether/machine/wire"
import { Effect, Schema } from "effect"

type Handler = (body: string) => Effect.Effect<object, unknown>

export const makePluginSocket = Effect.fnUntraced(function* (socket: string) {
  const handlers = new Map<string, Handler>()
  const fork = yield* makeFork()

  const serve = (request: IncomingMessage, response: ServerResponse) => {
    const handle = handlers.get(request.url ?? "")
    const end = (status: number, body = "") => void response.writeHead(status).end(body)
    if (!handle) return end(404)
    if (!(Number(request.headers["content-length"]) <= MAX_LINE_BYTES)) return end(413)
    const serving = Effect.tryPromise(() => text(request)).pipe(
      Effect.flatMap(handle),
      Effect.match({ onSuccess: (answer) => end(200, JSON.stringify(answer)), onFailure: () => end(400) }),
      Effect.catchAllDefect(Effect.logError),
      Effect.onExit(() => Effect.sync(() => response.writableEnded || response.destroy())),
      fork,
    )
    response.once("close", () => serving.unsafeInterruptAsFork(serving.id()))
  }
  yield* listenAt(socket, createServer(serve))

  /** Serves a path for the scope. */
  return <A, I>(path: string, body: Schema.Schema<A, I>, handle: (body: A) => Effect.Effect<object>) => {
    const decode = Schema.decode(Schema.parseJson(body))
    return Effect.asVoid(
      Effect.acquireRelease(
        Effect.sync(() => handlers.set(path, (json) => Effect.flatMap(decode(json), handle))),
        () => Effect.sync(() => handlers.delete(path)),
      ),
    )
  }
})
