import { proxySettings, TransportDown, Unreachable } from "@untether/chat"
import { Effect, Layer, Redacted, Schema, Stream } from "effect"
import { Bot, TelegramError } from "gramio"
import { BotApi } from "./bot-api.ts"
import { ApiError, type CallError } from "./errors.ts"
import { unreadable } from "./request.ts"

export interface BotApiOptions {
  readonly token: Redacted.Redacted<string>
  /** A self-hosted Bot API server, without `/bot`. */
  readonly apiBaseUrl?: string | undefined
}

/** Node's `fetch` ignores the proxy variables, so with one set it is given a dispatcher that reads them. */
const proxyDispatcher = Effect.gen(function* () {
  const proxies = yield* proxySettings
  if (!proxies.httpProxy && !proxies.httpsProxy) return undefined
  const { EnvHttpProxyAgent } = yield* Effect.promise(() => import("undici"))
  const message = "`HTTPS_PROXY` or `HTTP_PROXY` is not a URL. Set it to one such as `http://proxy:3128`, or unset it."
  return yield* Effect.acquireRelease(
    Effect.try({ try: () => new EnvHttpProxyAgent(proxies), catch: () => new TransportDown({ message }) }),
    (agent) => Effect.promise(() => agent.destroy()),
  )
})

const hasErrorCode = Schema.is(Schema.Struct({ cause: Schema.Struct({ code: Schema.String }) }))

/** Of a network error only the code is kept: its message can hold the URL, and so the token. */
const unreachable = (error: unknown) =>
  new Unreachable({
    message: `Could not reach Telegram${hasErrorCode(error) ? ` (${error.cause.code})` : ""}. Check the network.`,
  })

const make = Effect.fnUntraced(function* ({ token, apiBaseUrl = "https://api.telegram.org" }: BotApiOptions) {
  const root = apiBaseUrl.replace(/\/+$/, "")
  const secret = Redacted.value(token)
  if (!/^https?:\/\//i.test(root) || !URL.canParse(root))
    return yield* new TransportDown({
      message: "`transports.telegram.api_base_url` is not a URL. Set it to one such as `http://127.0.0.1:8081`.",
    })
  // To be ready for a redirect, `fetch` would keep a copy of all that it uploads.
  const shared: RequestInit = { redirect: "error" }
  Object.assign(shared, { dispatcher: yield* proxyDispatcher })

  const refusal = (fields: ConstructorParameters<typeof ApiError>[0]): CallError => {
    const message = fields.message.replaceAll(secret, "<token>")
    return fields.code < 500
      ? new ApiError({ ...fields, message })
      : new Unreachable({ message: `Telegram failed: ${message}` })
  }
  const failure = (error: unknown): CallError => {
    if (!(error instanceof TelegramError)) return error instanceof SyntaxError ? unreadable() : unreachable(error)
    const { code, message, payload } = error
    return refusal({ code, message, retryAfter: payload?.retry_after, movedTo: payload?.migrate_to_chat_id })
  }

  const open = Effect.fnUntraced(function* (path: string) {
    const { signal } = yield* Effect.acquireRelease(
      Effect.sync(() => new AbortController()),
      (controller) => Effect.sync(() => controller.abort()),
    )
    const { ok, status, body } = yield* Effect.tryPromise({
      try: () => fetch(`${root}/file/bot${secret}/${path}`, { ...shared, signal }),
      catch: unreachable,
    })
    if (!ok || !body) return yield* Effect.fail(refusal({ code: status, message: `the download gave HTTP ${status}` }))
    return Stream.fromReadableStream<Uint8Array, CallError>({
      evaluate: () => body,
      onError: unreachable,
      // The abort ends it. Cancelling a stream that has failed would be a defect.
      releaseLockOnEnd: true,
    })
  })

  return BotApi.of({
    botId: secret.split(":")[0] ?? "",
    call: (method, params) =>
      Effect.tryPromise({
        // gramio takes an abort signal only for a whole `Bot`, and one costs microseconds.
        try: (signal): Promise<unknown> => {
          const { api } = new Bot(secret, { api: { baseURL: `${root}/bot`, fetchOptions: { ...shared, signal } } })
          return Reflect.apply(Reflect.get(api, method), api, [params])
        },
        catch: failure,
      }),
    file: (path) => Stream.unwrapScoped(open(path)),
  })
})

/** The Bot API over HTTP, through the proxy that the environment names. */
export const layerBotApi = (options: BotApiOptions): Layer.Layer<BotApi, TransportDown> =>
  Layer.scoped(BotApi, make(options))
