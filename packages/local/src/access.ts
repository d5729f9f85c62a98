import { createHash, createHmac, randomBytes, timingSafeEqual } from "node:crypto"
import { Waitable } from "@untether/core"
import { Effect, Schema } from "effect"
import { difference } from "./chat-state.ts"
import type { Records } from "./records.ts"

const MOST_BROWSERS = 20

const Browser = Schema.Struct({ id: Schema.String, key: Schema.String })
export type Browser = typeof Browser.Type

const random = () => randomBytes(16).toString("hex")
const digest = (text: string) => createHash("sha256").update(text).digest()
const same = (a: string, b: string) => timingSafeEqual(digest(a), digest(b))

/**
 * Who is let in. The printed secret buys a lasting key. A browser then shows only a pass, which is its key's signature
 * of this start's challenge, so a program that holds the port while untether is stopped hears nothing that it can use.
 */
export const makeAccess = Effect.fnUntraced(function* (records: Records) {
  const challenge = random()
  const secret = new Waitable(random())
  const browsers = new Waitable(yield* records.list("browser", Browser))
  const lock = yield* Effect.makeSemaphore(1)

  const change = (to: (now: ReadonlyArray<Browser>) => ReadonlyArray<Browser>) =>
    Effect.suspend(() => {
      const next = to(browsers.value)
      return Effect.map(records.write({ kind: "browser", ...difference(browsers.value, next) }), () =>
        browsers.set(next),
      )
    }).pipe(Effect.uninterruptible, lock.withPermits(1))

  return {
    challenge,
    secret,

    /** Gives a new key, if the secret is the one in force. */
    enter: Effect.fnUntraced(function* (given: string) {
      if (!same(given, secret.value)) return undefined
      const browser = { id: random(), key: random() + random() }
      yield* change((now) => [...now, browser].slice(-MOST_BROWSERS))
      return browser.key
    }),

    holderOf: (pass: string) =>
      browsers.value.find(({ key }) => same(pass, createHmac("sha256", key).update(challenge).digest("base64"))),

    /** The secret lapses too, or whoever was shut out could come straight back. */
    revoke: (which: (browser: Browser) => boolean) =>
      Effect.zipRight(
        secret.update(random),
        change((now) => now.filter((browser) => !which(browser))),
      ),

    untilRevoked: (browser: Browser) => browsers.until((now) => !now.includes(browser)),
  }
})
export type Access = Effect.Effect.Success<ReturnType<typeof makeAccess>>
