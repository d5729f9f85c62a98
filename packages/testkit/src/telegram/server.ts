import type { IncomingMessage, ServerResponse } from "node:http"
import { buffer } from "node:stream/consumers"
import { ApiError, type CallError } from "@untether/telegram/errors"
import { Effect, type Scope } from "effect"
import { serveOnLoopback } from "../loopback.ts"
import type { FakeTelegram } from "./fake.ts"
import { bad } from "./rules.ts"
import { TOKEN } from "./world.ts"

const fromField = (key: string, value: unknown): unknown =>
  typeof value === "string" && !/^(text|caption|name)$/.test(key) && /^(-?\d+$|true$|false$|[[{])/.test(value)
    ? JSON.parse(value)
    : value

/** Parameters come as JSON, as a form, in the query string, or split between the last two. */
const readParams = async (request: IncomingMessage, query: URLSearchParams): Promise<unknown> => {
  const body = await buffer(request)
  const type = request.headers["content-type"] ?? ""
  if (type.includes("json")) return JSON.parse(body.toString() || "{}")
  const form = body.length > 0 ? await new Response(body, { headers: { "content-type": type } }).formData() : []
  return Object.fromEntries([...query, ...form].map(([key, value]) => [key, fromField(key, value)]))
}

const answer = Effect.fnUntraced(function* (fake: FakeTelegram, request: IncomingMessage) {
  const { pathname, searchParams } = new URL(request.url ?? "", "http://127.0.0.1")
  const [, isFile, token, name = ""] = /^(\/file)?\/bot([^/]+)\/(.*)/.exec(pathname) ?? []
  if (token !== TOKEN) return yield* new ApiError({ code: 401, message: "Unauthorized" })
  if (isFile) return yield* fake.file(name)
  const params = yield* Effect.tryPromise({
    try: () => readParams(request, searchParams),
    catch: () => bad("can't parse the parameters"),
  })
  return JSON.stringify({ ok: true, result: yield* fake.handle(name, params) })
})

const refuse = (response: ServerResponse, error: CallError) => {
  if (error._tag === "Unreachable") return response.destroy()
  const parameters = { retry_after: error.retryAfter, migrate_to_chat_id: error.movedTo }
  const body = { ok: false, error_code: error.code, description: error.message, parameters }
  return response.writeHead(error.code).end(JSON.stringify(body))
}

/** Serves the fake on loopback until the scope ends, and gives the URL for `api_base_url`. It takes `TOKEN`. */
export const serveFakeTelegram = (fake: FakeTelegram): Effect.Effect<string, never, Scope.Scope> =>
  serveOnLoopback((request, response) =>
    Effect.match(answer(fake, request), {
      onSuccess: (body) => response.end(body),
      onFailure: (error) => refuse(response, error),
    }),
  )
