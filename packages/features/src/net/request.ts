import { lookup } from "node:dns/promises"
import { isIP, type LookupFunction } from "node:net"
import { fileSize, proxySettings } from "@untether/chat"
import { hostOf, mayReach, namesLoopback } from "@untether/config"
import { Context, Data, Duration, Effect, Schema } from "effect"
import { readAtMost } from "./body.ts"

/** How names are resolved, and which private ranges every request may reach. */
export class Network extends Context.Reference<Network>()("untether/Network", {
  defaultValue: (): {
    readonly resolve: (host: string) => Promise<ReadonlyArray<string>>
    readonly allowed: ReadonlyArray<string>
  } => ({
    resolve: async (host) => (await lookup(host, { all: true })).map(({ address }) => address),
    allowed: [],
  }),
}) {}

/** It names the host at most, since the rest of a URL, the headers and the reply may all hold secrets. */
export class RequestFailed extends Data.TaggedError("RequestFailed")<{
  readonly reason: "forbidden" | "invalid" | "unreachable" | "status" | "too-large"
  readonly message: string
  readonly status?: number
}> {
  /** Whether trying again may work. */
  get transient() {
    return this.reason === "unreachable" || (this.status ?? 0) >= 500
  }
}

export interface Outgoing {
  readonly url: string
  readonly method: string
  readonly headers: Readonly<Record<string, string>>
  readonly body?: Uint8Array | string | undefined
  /** For all of it, redirects included. */
  readonly timeout: Duration.DurationInput
  /** Without it, the reply's body is not read. */
  readonly mostBytes?: number
  /** Private addresses and ranges that this request may reach. */
  readonly allowed?: ReadonlyArray<string>
}

const MOST_REDIRECTS = 5
const REDIRECTS = [301, 302, 303, 307, 308]

const failed = (reason: RequestFailed["reason"], message: string) => new RequestFailed({ reason, message })

const Coded = Schema.Struct({ code: Schema.String })

const unreachable = (url: URL) => (error: unknown) => {
  const coded = [error, error instanceof Error && error.cause].find(Schema.is(Coded))
  return failed("unreachable", `\`${url.host}\` could not be reached${coded ? ` (${coded.code})` : ""}.`)
}

const parseUrl = (text: string, base?: URL) => {
  const url = URL.canParse(text, base?.href) ? new URL(text, base) : undefined
  return url && /^https?:$/.test(url.protocol) && url.username + url.password === ""
    ? Effect.succeed(url)
    : failed("invalid", "The address must be an `http` or `https` URL with no password in it.")
}

/** Resolves once and judges every answer. The connection gets those answers, so a change of DNS cannot move it. */
const checkedLookup = Effect.fnUntraced(function* (url: URL, allowed: ReadonlyArray<string> = []) {
  const network = yield* Network
  const host = hostOf(url)
  const addresses = isIP(host)
    ? [host]
    : yield* Effect.tryPromise({ try: () => network.resolve(host), catch: unreachable(url) })
  if (!addresses.every((address) => mayReach(address, [...allowed, ...network.allowed])))
    return yield* failed("forbidden", `\`${host}\` is a private or reserved address, so it was not contacted.`)
  const answers = addresses.map((address) => ({ address, family: isIP(address) }))
  return ((_host, _options, answer) => answer(null, answers)) satisfies LookupFunction
})

/** A proxy resolves the name again. Only `https` may use one, since its certificate shows that this led nowhere else. */
const dispatcherFor = Effect.fnUntraced(function* (url: URL, lookup: LookupFunction) {
  const { Agent, EnvHttpProxyAgent } = yield* Effect.promise(() => import("undici"))
  const { httpsProxy, noProxy } = yield* proxySettings
  const proxied = httpsProxy !== "" && url.protocol === "https:" && !namesLoopback(hostOf(url))
  const direct = { connect: { lookup }, autoSelectFamily: true }
  return yield* Effect.acquireRelease(
    Effect.try({
      try: () =>
        proxied ? new EnvHttpProxyAgent({ ...direct, httpProxy: "", httpsProxy, noProxy }) : new Agent(direct),
      catch: () => failed("invalid", "`HTTPS_PROXY` is not a URL such as `http://proxy:3128`."),
    }),
    (agent) => Effect.promise(() => agent.destroy()),
  )
})

const exchange = Effect.fnUntraced(function* (url: URL, { method, headers, body, mostBytes, allowed }: Outgoing) {
  const dispatcher = yield* dispatcherFor(url, yield* checkedLookup(url, allowed))
  const { fetch, Headers } = yield* Effect.promise(() => import("undici"))
  const checkedHeaders = yield* Effect.try({
    try: () => new Headers(headers),
    catch: () => failed("invalid", "A header has a character that HTTP does not allow."),
  })
  const response = yield* Effect.tryPromise({
    try: () => fetch(url, { method, headers: checkedHeaders, body: body ?? null, dispatcher, redirect: "manual" }),
    catch: unreachable(url),
  })
  const { status, ok } = response
  const location = response.headers.get("location")
  if (location !== null && REDIRECTS.includes(status)) return { status, location }
  if (!ok)
    return yield* new RequestFailed({ reason: "status", status, message: `\`${url.host}\` answered HTTP ${status}.` })
  if (mostBytes === undefined) return Buffer.alloc(0)
  const bytes = yield* Effect.tryPromise({
    try: () => readAtMost(response.body ?? [], mostBytes),
    catch: unreachable(url),
  })
  return bytes ?? (yield* failed("too-large", `\`${url.host}\` sent more than the limit of ${fileSize(mostBytes)}.`))
}, Effect.scoped)

const follow = Effect.fnUntraced(function* (first: URL, outgoing: Outgoing) {
  let [url, sending] = [first, outgoing]
  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    const reply = yield* exchange(url, sending)
    if (Buffer.isBuffer(reply)) return reply
    url = yield* parseUrl(reply.location, url)
    if (reply.status === 302 || reply.status === 303) sending = { ...sending, method: "GET", body: undefined }
    if (url.origin === first.origin) continue
    // The headers, the body and the allowance were meant for the first origin alone.
    if (sending.body !== undefined)
      return yield* failed("invalid", `\`${first.host}\` has moved to \`${url.origin}\`. Use its new address.`)
    sending = { ...sending, headers: {}, allowed: [] }
  }
  return yield* failed("invalid", `\`${first.host}\` redirected more than ${MOST_REDIRECTS} times.`)
})

/** An HTTP request that reaches no private address unless allowed to. It gives the body of a successful reply. */
export const request = (outgoing: Outgoing): Effect.Effect<Buffer, RequestFailed> =>
  Effect.flatMap(parseUrl(outgoing.url), (url) =>
    Effect.timeoutFail(follow(url, outgoing), {
      duration: outgoing.timeout,
      onTimeout: () => failed("unreachable", `\`${url.host}\` did not answer in ${Duration.format(outgoing.timeout)}.`),
    }),
  )
