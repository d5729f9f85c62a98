import { TransportDown } from "@untether/chat"
import { Effect, Predicate } from "effect"
import { EnvHttpProxyAgent, FormData, fetch } from "undici"
import type { HttpClient } from "./http-client.ts"

const BAD_PROXY = "`HTTPS_PROXY` or `HTTP_PROXY` is not a URL. Set it to one such as `http://proxy:3128`, or unset it."

/** JSON, or a form if there is a file among the parameters. */
const encode = (params: unknown) => {
  const entries = Object.entries(params ?? {}).filter(([, value]) => value !== undefined)
  if (!entries.some(([, value]) => value instanceof File))
    return { body: JSON.stringify(params ?? {}), headers: { "content-type": "application/json" } }
  const body = new FormData()
  for (const [name, value] of entries)
    body.set(name, value instanceof File || Predicate.isString(value) ? value : JSON.stringify(value))
  return { body }
}

/**
 * For a proxy, or a server that is slow to answer. Both need a dispatcher, which fits only the `fetch` of its own
 * undici, and gramio can call no `fetch` but Node's.
 */
export const makeUndiciClient = Effect.fnUntraced(function* (proxies: EnvHttpProxyAgent.Options) {
  const dispatcher = yield* Effect.acquireRelease(
    Effect.try({
      // Each call has a deadline of its own.
      try: () => new EnvHttpProxyAgent({ ...proxies, headersTimeout: 0 }),
      catch: () => new TransportDown({ message: BAD_PROXY, misconfigured: true }),
    }),
    (agent) => Effect.promise(() => agent.destroy()),
  )
  const shared = { dispatcher, redirect: "error" } as const
  return {
    get: (url, signal) => fetch(url, { ...shared, signal }),
    call: async ({ root, token }, method, params, signal) => {
      const response = await fetch(`${root}/bot${token}/${method}`, {
        ...shared,
        ...encode(params),
        method: "POST",
        signal,
      })
      return response.json()
    },
  } satisfies HttpClient
})
