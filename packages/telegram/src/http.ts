import { isAbsolute } from "node:path"
import { proxySettings, TransportDown, Unreachable } from "@untether/chat"
import { hostOf, namesLoopback } from "@untether/config"
import { Effect, Layer, Redacted, Schema, Stream } from "effect"
import { BotApi } from "./bot-api.ts"
import { makeDirectClient } from "./direct-client.ts"
import { ApiError, type CallError } from "./errors.ts"
import type { HttpClient } from "./http-client.ts"
import { notLocal, readServerFile } from "./local-files.ts"
import { unreadable } from "./request.ts"

export interface BotApiOptions {
  readonly token: Redacted.Redacted<string>
  /** A self-hosted Bot API server, without `/bot`. */
  readonly apiBaseUrl?: string | undefined
  /** That server runs with `--local`: it takes larger files, and names them on a disk that this machine shares. */
  readonly local?: boolean | undefined
}

const TELEGRAM = "api.telegram.org"

const Reply = Schema.Union(
  Schema.Struct({ ok: Schema.Literal(true), result: Schema.Unknown }),
  Schema.Struct({
    error_code: Schema.Number,
    description: Schema.String,
    parameters: Schema.optional(
      Schema.partial(Schema.Struct({ retry_after: Schema.Number, migrate_to_chat_id: Schema.Number })),
    ),
  }),
)
const decodeReply = Schema.decodeUnknownOption(Reply)

/** Node's `fetch` ignores the proxy variables, and gives up on a reply after five minutes. */
const clientFor = Effect.fnUntraced(function* (root: URL, local: boolean) {
  const proxies = yield* proxySettings
  if (!proxies.httpProxy && !proxies.httpsProxy && !local) return yield* makeDirectClient(root)
  const { makeUndiciClient } = yield* Effect.promise(() => import("./undici-client.ts"))
  return yield* makeUndiciClient(proxies)
})

const Coded = Schema.Struct({ code: Schema.String })
const codeOf = (error: unknown): string | undefined =>
  Schema.is(Coded)(error) ? error.code : error instanceof Error ? codeOf(error.cause) : undefined

/** Of a network error only the code is kept: its message can hold the URL, and so the token. */
const unreachable = (error: unknown) => {
  const code = codeOf(error)
  return new Unreachable({ message: `Could not reach Telegram${code ? ` (${code})` : ""}. Check the network.` })
}

const make = Effect.fnUntraced(function* (options: BotApiOptions) {
  const { token, apiBaseUrl = `https://${TELEGRAM}` } = options
  const root = apiBaseUrl.replace(/\/+$/, "")
  const secret = Redacted.value(token)
  if (!/^https?:\/\//i.test(root) || !URL.canParse(root))
    return yield* new TransportDown({
      message: "`transports.telegram.api_base_url` is not a URL. Set it to one such as `http://127.0.0.1:8081`.",
      misconfigured: true,
    })
  const host = hostOf(new URL(root))
  const local = options.local === true && host !== TELEGRAM
  const client: HttpClient = yield* clientFor(new URL(root), local)

  const refusal = (fields: ConstructorParameters<typeof ApiError>[0]): CallError => {
    const message = fields.message.replaceAll(secret, "<token>")
    return fields.code < 500
      ? new ApiError({ ...fields, message })
      : new Unreachable({ message: `Telegram failed: ${message}` })
  }
  const call = Effect.fnUntraced(function* (method: string, params: unknown) {
    const body = yield* Effect.tryPromise({
      try: (signal) => client.call(`${root}/bot${secret}/${method}`, params ?? {}, signal),
      catch: (error) => (error instanceof SyntaxError ? unreadable() : unreachable(error)),
    })
    const reply = yield* Effect.mapError(decodeReply(body), unreadable)
    if ("result" in reply) return reply.result
    const { error_code: code, description: message, parameters } = reply
    return yield* refusal({
      code,
      message,
      retryAfter: parameters?.retry_after,
      movedTo: parameters?.migrate_to_chat_id,
    })
  })

  const open = Effect.fnUntraced(function* (path: string) {
    const { signal } = yield* Effect.acquireRelease(
      Effect.sync(() => new AbortController()),
      (controller) => Effect.sync(() => controller.abort()),
    )
    const { ok, status, body } = yield* Effect.tryPromise({
      try: () => client.get(`${root}/file/bot${secret}/${path}`, signal),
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
    local,
    call,
    file: (path) => {
      if (!isAbsolute(path)) return Stream.unwrapScoped(open(path))
      // Only a server that the user runs may name a file on this machine.
      return local || namesLoopback(host) ? readServerFile(path) : Stream.fail(notLocal())
    },
  })
})

/** The Bot API over HTTP, through the proxy that the environment names. */
export const layerBotApi = (options: BotApiOptions): Layer.Layer<BotApi, TransportDown> =>
  Layer.scoped(BotApi, make(options))
