import { createServer } from "node:http"
import * as HttpMiddleware from "@effect/platform/HttpMiddleware"
import { formatAddress } from "@effect/platform/HttpServer"
import { HttpServerRequest } from "@effect/platform/HttpServerRequest"
import * as Response from "@effect/platform/HttpServerResponse"
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import { toIncomingMessage } from "@effect/platform-node/NodeHttpServerRequest"
import { problem } from "@untether/bridge/api"
import { Configuration, codeOf, type Triggers, type Webhook } from "@untether/config"
import { Clock, Effect, Either, type Ref } from "effect"
import { readAtMost } from "../net/body.ts"
import { isAuthentic, mayBeAuthentic, servedWebhooks } from "./auth.ts"
import type { Firings } from "./firings.ts"
import { isForm, readPayload, unwrapPayload } from "./payload.ts"

const RATE_WINDOW_MS = 60_000
const SMALL_BYTES = 2 ** 20
const LARGE_AT_ONCE = 4
const LATER = { "retry-after": "60" }
/** The rest of the body is not read, so the connection cannot be used again. */
const HANG_UP = { connection: "close" }

const reply = (status: number, text: string, headers = {}) => Response.text(text, { status, headers })

/** One window serves all webhooks: the limit for each is the same as the limit in total. */
const makeRateLimit = (limit: number) => {
  let admitted: Array<number> = []
  return Effect.map(Clock.currentTimeMillis, (now) => {
    admitted = admitted.filter((at) => Math.abs(now - at) < RATE_WINDOW_MS)
    return admitted.length < limit && admitted.push(now) > 0
  })
}

const readBody = (request: HttpServerRequest, most: number) =>
  Number(request.headers["content-length"]) > most
    ? Effect.succeed(undefined)
    : Effect.tryPromise(() => readAtMost(toIncomingMessage(request).iterator({ destroyOnReturn: false }), most))

const makeApp = (firings: Firings, paused: Ref.Ref<boolean>, withinRate: Effect.Effect<boolean>) => {
  const inTurn = Effect.unsafeMakeSemaphore(LARGE_AT_ONCE).withPermits(1)

  /** `mostBytes` is for all but a form's file, which has its own limit. */
  const receive = Effect.fnUntraced(function* (hook: Webhook, request: HttpServerRequest, mostBytes: number) {
    const { headers } = request
    const contentType = headers["content-type"] ?? ""
    const body = yield* readBody(request, mostBytes + (isForm(hook, contentType) ? hook.max_file_size_bytes : 0))
    if (!body) return reply(413, "too large", HANG_UP)
    if (!isAuthentic(hook, headers, body)) return reply(401, "unauthorised")
    if (!(yield* withinRate)) return reply(429, "too many requests", LATER)
    const posted = unwrapPayload({ contentType, body })
    const payload = yield* Effect.either(readPayload(hook, posted))
    if (Either.isLeft(payload)) return reply(400, payload.left.message)
    const fileBytes = payload.right.upload?.bytes.length ?? 0
    if (fileBytes > hook.max_file_size_bytes || body.length - fileBytes > mostBytes) return reply(413, "too large")
    const event = headers["x-github-event"] ?? headers["x-event-type"]
    // GitHub sends one when a webhook is made, to see that it answers.
    if (headers["x-github-event"] === "ping" && hook.event_filter !== "ping") return reply(200, "pong")
    if (hook.event_filter !== undefined && event !== hook.event_filter) return reply(200, "filtered")
    yield* firings.accept(hook, posted)
    return reply(202, "accepted")
  })

  return Effect.gen(function* () {
    const request = yield* HttpServerRequest
    const { triggers } = yield* (yield* Configuration).current
    const hooks = servedWebhooks(triggers)
    const [path] = request.url.split("?")
    const isPaused = yield* paused
    if (path === "/health" && request.method === "GET")
      return Response.unsafeJson({
        status: isPaused ? "paused" : "ok",
        webhooks: hooks.length,
        paused: isPaused || undefined,
      })
    const hook = hooks.find((each) => each.path === path)
    if (!hook) return reply(404, "not found")
    if (request.method !== "POST") return reply(405, "use POST", { allow: "POST" })
    if (isPaused) return reply(503, "paused", LATER)
    const { max_body_bytes: mostBytes } = triggers.server
    const receiving = receive(hook, request, mostBytes)
    const declared = Number(request.headers["content-length"] ?? mostBytes)
    // One that is declared too large is refused unread.
    const bodyBytes = declared > mostBytes ? 0 : declared
    if (bodyBytes <= SMALL_BYTES && !isForm(hook, request.headers["content-type"] ?? "")) return yield* receiving
    // A large body is held in memory, so few are read at once, and none from a caller who is plainly a stranger.
    return mayBeAuthentic(hook, request.headers) ? yield* inTurn(receiving) : reply(401, "unauthorised", HANG_UP)
  }).pipe(
    Effect.orElseSucceed(() => reply(400, "The body was cut short.")),
    Effect.tapDefect(Effect.logError),
    Effect.interruptible,
  )
}

/** Serves the webhooks until the scope ends. */
export const listen = Effect.fnUntraced(function* (
  { host, port, rate_limit }: Triggers["server"],
  firings: Firings,
  paused: Ref.Ref<boolean>,
) {
  const node = createServer()
  const server = yield* Effect.mapError(
    NodeHttpServer.make(() => node, { host, port }),
    ({ cause }) =>
      problem(
        `Webhooks are off: \`${host}:${port}\` could not be opened (${codeOf(cause)}). Free it or change \`triggers.server\`, then /restart.`,
      ),
  )
  // Closing the server would wait for a caller that keeps its connection open.
  yield* Effect.addFinalizer(() => Effect.sync(() => node.close().closeAllConnections()))
  const app = makeApp(firings, paused, makeRateLimit(rate_limit))
  yield* HttpMiddleware.withTracerDisabledWhenEffect(server.serve(app), () => true)
  yield* Effect.logInfo(`Webhooks are served at ${formatAddress(server.address)}`)
})
