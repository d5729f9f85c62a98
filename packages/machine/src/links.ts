/** `@untether/machine/links`: the real way to other machines, over `ssh` or `exec`. */
import { createHash } from "node:crypto"
import { makeFork, type Variables } from "@untether/core"
import { Effect, Layer } from "effect"
import { readBundle } from "./links/bundle.ts"
import { callsOver } from "./links/calls.ts"
import { dial } from "./links/dial.ts"
import { keepLink } from "./links/link.ts"
import { Links } from "./remote.ts"

export const BUNDLE_NAME = "remote-worker.mjs"

export interface LinksOptions {
  /** Tells this bridge from others that use the same machines, and is the same at each start. Only a hash is sent. */
  readonly identity: string
  /** The environment of `ssh` or the `exec` command. It must not hold the bot token. */
  readonly env: Variables
  /** The file that is sent. By default, the one in this package. */
  readonly bundle?: string
  /** The workers there end with the link, and leave no folder. For a check that must not disturb a running bridge. */
  readonly temporary?: boolean
}

export const makeLinks = Effect.fnUntraced(function* ({ identity, env, temporary = false, ...given }: LinksOptions) {
  // Read once, since an upgrade replaces the file and both ends must be of one build.
  const bundle = yield* Effect.cached(
    Effect.uninterruptible(readBundle(given.bundle ?? new URL(`../bin/${BUNDLE_NAME}`, import.meta.url))),
  )
  return Links.of({
    open: Effect.fnUntraced(function* (name, address) {
      const id = createHash("sha256").update(`${identity}\0${name}`).digest("hex").slice(0, 16)
      const link = yield* keepLink(name, address, ({ build, ownConnection }) =>
        Effect.flatMap(bundle, (bundle) =>
          dial({ address, bundle, env, ownConnection, relay: { id, build, temporary } }),
        ),
      )
      const fork = yield* makeFork()
      const methods = callsOver(link, fork)
      return { ...methods, outlivesBridge: !temporary, state: link.state }
    }),
  })
})

export const layerLinks = (options: LinksOptions): Layer.Layer<Links> => Layer.effect(Links, makeLinks(options))
