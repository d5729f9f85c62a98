import { once } from "node:events"
import { createServer, type IncomingHttpHeaders } from "node:http"
import { buffer } from "node:stream/consumers"
import { Effect } from "effect"
import { Network } from "../../src/net/request.ts"

export interface Seen {
  readonly method: string
  readonly url: string
  readonly headers: IncomingHttpHeaders
  readonly body: string
}

export interface MockReply {
  readonly status?: number
  readonly headers?: Record<string, string>
  readonly body?: string
}

/** A web server on loopback. A request that gets no reply is left hanging. */
export const mockServer = Effect.fnUntraced(function* (
  answer: (request: Seen, count: number) => MockReply | undefined,
) {
  const seen: Array<Seen> = []
  const server = createServer(async (request, response) => {
    const { method = "", url = "", headers } = request
    const got = { method, url, headers, body: (await buffer(request)).toString() }
    const reply = answer(got, seen.push(got))
    if (reply) response.writeHead(reply.status ?? 200, reply.headers).end(reply.body)
  })
  /** What it was asked to connect to as a proxy, which it refuses. */
  const tunnels: Array<string> = []
  server.on("connect", ({ url = "" }, socket) => {
    tunnels.push(url)
    socket.on("error", () => {}).end("HTTP/1.1 502 Bad Gateway\r\n\r\n")
  })
  yield* Effect.acquireRelease(
    Effect.promise(() => once(server.listen(0, "127.0.0.1"), "listening")),
    () => Effect.sync(() => server.close().closeAllConnections()),
  )
  const address = server.address()
  const port = typeof address === "object" && address ? address.port : 0
  return { seen, tunnels, port, url: `http://service.test:${port}` }
})

/** Every name leads to loopback, where the mock servers are. `allowed` says whether the guard lets that pass. */
export const withNetwork = (allowed: ReadonlyArray<string>) =>
  Effect.provideService(Network, { resolve: async () => ["127.0.0.1"], allowed })

/** Waits in real time, whatever the test's clock says. */
export const eventually = <E, R>(holds: Effect.Effect<unknown, E, R> | (() => unknown)) =>
  Effect.repeat(
    Effect.zipRight(
      Effect.promise(() => new Promise((resolve) => setTimeout(resolve, 2))),
      Effect.isEffect(holds) ? holds : Effect.sync(holds),
    ),
    { until: Boolean },
  )
