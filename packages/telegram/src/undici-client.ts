import { TransportDown } from "@untether/chat"
import { Effect } from "effect"
import { EnvHttpProxyAgent, FormData, fetch } from "undici"
import { fetchClient } from "./http-client.ts"

const BAD_PROXY = "`HTTPS_PROXY` or `HTTP_PROXY` is not a URL. Set it to one such as `http://proxy:3128`, or unset it."

/** For a proxy, or a server that is slow to answer. Both need a dispatcher. */
export const makeUndiciClient = Effect.fnUntraced(function* (proxies: EnvHttpProxyAgent.Options) {
  const dispatcher = yield* Effect.acquireRelease(
    Effect.try({
      // Each call has a deadline of its own.
      try: () => new EnvHttpProxyAgent({ ...proxies, headersTimeout: 0 }),
      catch: () => new TransportDown({ message: BAD_PROXY, misconfigured: true }),
    }),
    (agent) => Effect.promise(() => agent.destroy()),
  )
  // Its types are the same as Node's own in all but name.
  return fetchClient({ fetch, FormData } as unknown as typeof globalThis, { dispatcher })
})
