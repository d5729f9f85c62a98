import { timingSafeEqual } from "node:crypto"
import page from "virtual:local-page"
import * as HttpRouter from "@effect/platform/HttpRouter"
import * as Request from "@effect/platform/HttpServerRequest"
import * as Response from "@effect/platform/HttpServerResponse"
import { Effect, Option, Stream } from "effect"
import { perform } from "./acts.ts"
import type { MemoryChat } from "./memory-chat.ts"
import { MESSAGE_LIMITS } from "./message-limits.ts"
import { pictureType } from "./pictures.ts"
import { Act } from "./protocol.ts"
import { syncs } from "./sync.ts"

/** Room for the largest message, with its files as base64 and its text escaped. */
const BODY_BYTES = Math.ceil(MESSAGE_LIMITS.fileBytes * 1.34) + MESSAGE_LIMITS.characters * 6

const ALWAYS = {
  "cache-control": "no-store",
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
}

const refusal = (status: number, notice: string) => Response.unsafeJson({ notice }, { status })
const asset = (text: string, type: string) => Response.text(text, { contentType: `${type}; charset=utf-8` })

const events = (chat: MemoryChat) =>
  Response.stream(
    Stream.encodeText(Stream.map(syncs(chat), (sync) => `retry: 1000\ndata: ${JSON.stringify(sync)}\n\n`)),
    {
      contentType: "text/event-stream",
    },
  )

const file = Effect.fnUntraced(function* (chat: MemoryChat) {
  const { id } = yield* HttpRouter.params
  const found = (yield* chat.messages).flatMap(({ files }) => files).find((file) => file.id === id)
  if (!found) return refusal(404, "That file is gone.")
  const picture = pictureType(found.bytes)
  return Response.uint8Array(found.bytes, {
    contentType: picture ?? "application/octet-stream",
    headers: { "content-disposition": picture ? "inline" : "attachment" },
  })
})

const act = Effect.fnUntraced(
  function* (chat: MemoryChat) {
    const { headers } = yield* Request.HttpServerRequest
    if (Number(headers["content-length"]) > BODY_BYTES)
      return refusal(413, "That message is too big. Send less at once.")
    return Response.unsafeJson(yield* perform(chat, yield* Request.schemaBodyJson(Act)))
  },
  Request.withMaxBodySize(Option.some(BODY_BYTES)),
  Effect.catchTag("Refused", ({ message }) => Effect.succeed(refusal(422, message))),
  Effect.orElseSucceed(() => refusal(400, "That could not be read. Reload the page, then try again.")),
)

/** Another site can reach loopback by a name of its own, or post to it, so Host and Origin count as well as the token. */
const admits = ({ headers: { host, origin }, method, url }: Request.HttpServerRequest, port: number, token: string) => {
  const given = Buffer.from(url.split("/")[1] ?? "")
  return (
    (host === `127.0.0.1:${port}` || host === `localhost:${port}`) &&
    (origin === undefined ? method === "GET" : origin === `http://${host}`) &&
    given.length === token.length &&
    timingSafeEqual(given, Buffer.from(token))
  )
}

/** Everything lies under `/<token>/`. A cookie would not do: it is shared with every other port of this host. */
export const makeApp = (chat: MemoryChat, port: number, token: string) => {
  const routes = HttpRouter.empty.pipe(
    HttpRouter.get("/:token", Response.redirect(`/${token}/chat`)),
    HttpRouter.get("/:token/chat", asset(page.html, "text/html")),
    HttpRouter.get("/:token/page.css", asset(page.css, "text/css")),
    HttpRouter.get("/:token/page.js", asset(page.script, "text/javascript")),
    HttpRouter.get("/:token/icon.svg", asset(page.icon, "image/svg+xml")),
    HttpRouter.get("/:token/events", events(chat)),
    HttpRouter.get("/:token/files/:id", file(chat)),
    HttpRouter.post("/:token/act", act(chat)),
    Effect.orElseSucceed(() => refusal(404, "There is no such page.")),
  )
  const turnedAway = Response.text("Open the address that untether printed when it started.", { status: 403 })
  return Request.HttpServerRequest.pipe(
    Effect.flatMap((request) => (admits(request, port, token) ? routes : turnedAway)),
    Effect.map(Response.setHeaders(ALWAYS)),
    Effect.interruptible,
  )
}
