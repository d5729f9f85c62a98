import { Config, Effect } from "effect"

const variable = (name: string) =>
  Config.string(name.toLowerCase()).pipe(
    Config.orElse(() => Config.string(name)),
    Config.withDefault(""),
    Effect.orDie,
  )

/** The proxy variables, in either case and empty when unset, as undici's `EnvHttpProxyAgent` takes them. */
export const proxySettings = Effect.all({
  httpProxy: variable("HTTP_PROXY"),
  httpsProxy: variable("HTTPS_PROXY"),
  noProxy: variable("NO_PROXY"),
})
