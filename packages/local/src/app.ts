import page from "virtual:local-page"
import * as HttpRouter from "@effect/platform/HttpRouter"
import * as Request from "@effect/platform/HttpServerRequest"
import * as Response from "@effect/platform/HttpServerResponse"
import { CloseEvent } from "@effect/platform/Socket"
import type { Refused } from "@untether/chat"
import { rootMessage } from "@untether/core"
import { Effect, Option, Stream } from "effect"
import type { Access, Browser } from "./access.ts"
import { makeActs } from "./acts.ts"
import type { LocalChat } from "./local-chat.ts"
import { MESSAGE_LIMITS, SHUT_OUT } from "./page-rules.ts"
import { Act, Entry, type Outcome } from "./protocol.ts"
import { syncs } from "./sync.ts"

/** Room for the largest message, with its files as base64 and its text escaped. */
const BODY_BYTES = Math.ceil(MESSAGE_LIMITS.fileBytes * 1.34) + MESSAGE_LIMITS.characters * 6
const ENTRY_BYTES = 1000

const ALWAYS = {
  "cache-control": "no-store",
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "referrer-policy": "same-origin",
  "x-content-type-options": "nosniff",
}

const TYPES: Record<string, string> = {
  html: "text/html",
  css: "text/css",
  js: "text/javascript",
  svg: "image/svg+xml",
}

const answer = (outcome: Outcome, status = 200) => Response.unsafeJson(outcome, { status })
const refusal = (status: number, notice: string) => answer({ notice }, status)
const notLetIn = refusal(401, "This browser is not signed in. Open the link that untether printed.")
const noSuchPage = refusal(404, "There is no such page.")

const assets = Object.entries(page).reduce(
  (router, [name, text]) =>
    HttpRouter.get(
      router,
      name === "index.html" ? "/" : `/${name}`,
      Response.text(text, { contentType: `${TYPES[name.replace(/.*\./, "")]}; charset=utf-8` }),
    ),
  HttpRouter.empty,
)

/** Answers a post of at most this size. */
const posted = <R>(
  mostBytes: number,
  handle: Effect.Effect<Response.HttpServerResponse, Refused | { readonly _tag: "ParseError" | "RequestError" }, R>,
) =>
  Effect.flatMap(Request.HttpServerRequest, ({ headers }) =>
    Number(headers["content-length"]) > mostBytes
      ? refusal(413, "That message is too big. Send less at once.")
      : Request.withMaxBodySize(handle, Option.some(mostBytes)),
  ).pipe(
    Effect.catchAll((error) =>
      error._tag === "Refused"
        ? refusal(422, error.message)
        : refusal(400, "That could not be read. Reload the page, then try again."),
    ),
    Effect.catchAllDefect((defect) =>
      refusal(507, `That could not be stored (${rootMessage(defect)}). Check that the disk has room, then try again.`),
    ),
  )

/** Another site can reach loopback by a name of its own, or post to it, so Host and Origin count as well as the pass. */
const isOurs = ({ headers: { host, origin, upgrade }, method }: Request.HttpServerRequest, port: number) =>
  (host === `127.0.0.1:${port}` || host === `localhost:${port}`) &&
  (origin === undefined ? method === "GET" && upgrade === undefined : origin === `http://${host}`)

/** The page itself holds nothing private. All else takes a pass, and never a cookie, which every local port would get. */
export const makeApp = ({ room }: LocalChat, access: Access, port: number) => {
  const perform = makeActs(room, access)

  const signedIn = <E, R>(handle: (browser: Browser) => Effect.Effect<Response.HttpServerResponse, E, R>) =>
    Effect.flatMap(Request.HttpServerRequest, ({ headers: { authorization = "" } }) => {
      const browser = access.holderOf(authorization.replace(/^Bearer /, ""))
      return browser ? handle(browser) : notLetIn
    })

  const enter = Effect.gen(function* () {
    const key = yield* access.enter((yield* Request.schemaBodyJson(Entry)).secret)
    return key ? answer({ key }) : notLetIn
  })

  const act = Effect.fnUntraced(function* (browser: Browser) {
    return answer(yield* perform(yield* Request.schemaBodyJson(Act), browser))
  })

  /** Never of a type that a browser would render. The page decides what to show as a picture. */
  const file = Effect.flatMap(HttpRouter.params, ({ id = "" }) =>
    Effect.match(room.readFile(id), {
      onSuccess: (bytes) => Response.uint8Array(bytes, { headers: { "content-disposition": "attachment" } }),
      onFailure: ({ message }) => refusal(404, message),
    }),
  )

  /** A WebSocket, since a browser allows a host only six open requests among all its tabs. */
  const events = Effect.gen(function* () {
    const browser = access.holderOf(String((yield* Request.ParsedSearchParams).pass))
    const socket = yield* Request.upgrade
    const write = yield* socket.writer
    const feed = Stream.runForEach(syncs(room), (sync) => write(JSON.stringify(sync)))
    const whileLetIn = browser ? Effect.raceFirst(feed, access.untilRevoked(browser)) : Effect.void
    yield* Effect.forkScoped(Effect.zipRight(whileLetIn, write(new CloseEvent(SHUT_OUT))))
    yield* Effect.ignore(socket.runRaw(() => {}))
    return Response.empty()
  })

  const routes = assets.pipe(
    HttpRouter.get("/challenge", answer({ challenge: access.challenge })),
    HttpRouter.post("/enter", posted(ENTRY_BYTES, enter)),
    HttpRouter.get("/events", events),
    HttpRouter.get(
      "/files/:id",
      signedIn(() => file),
    ),
    HttpRouter.post(
      "/act",
      signedIn((browser) => posted(BODY_BYTES, act(browser))),
    ),
    Effect.orElseSucceed(() => noSuchPage),
  )
  const turnedAway = Response.text("Open the link that untether printed when it started.", { status: 403 })
  return Request.HttpServerRequest.pipe(
    Effect.flatMap((request) => (isOurs(request, port) ? routes : turnedAway)),
    Effect.map(Response.setHeaders(ALWAYS)),
    Effect.interruptible,
  )
}
