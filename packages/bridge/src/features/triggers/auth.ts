import { createHash, createHmac, timingSafeEqual } from "node:crypto"
import { Redacted } from "effect"
import type { Triggers, Webhook } from "../../config/config.ts"
import { namesLoopback } from "../../net/address.ts"

type Headers = Readonly<Record<string, string | undefined>>

const SIGNATURES = {
  "hmac-sha256": { algorithm: "sha256", header: "x-hub-signature-256" },
  "hmac-sha1": { algorithm: "sha1", header: "x-hub-signature" },
}

const digest = (text: string) => createHash("sha256").update(text).digest()

/** Digests are compared, so that the time taken tells nothing, not even a length. */
const same = (given: string, wanted: string) => timingSafeEqual(digest(given), digest(wanted))

export const isAuthentic = ({ auth, secret }: Pick<Webhook, "auth" | "secret">, headers: Headers, body: Uint8Array) => {
  // Any page in a browser can post to loopback, but it cannot hide that it is one.
  if (auth === "none") return headers.origin === undefined
  if (secret === undefined) return false
  if (auth === "bearer")
    return same(/^bearer +(.*)/i.exec(headers.authorization ?? "")?.[1] ?? "", Redacted.value(secret))
  const { algorithm, header } = SIGNATURES[auth]
  const wanted = createHmac(algorithm, Redacted.value(secret)).update(body).digest("hex")
  return [headers[header], headers["x-signature"]].some((given = "") =>
    same(given.toLowerCase().replace(`${algorithm}=`, ""), wanted),
  )
}

/** The webhooks that are served. One with no auth is served beyond loopback only if that was asked for. */
export const servedWebhooks = ({ enabled, webhooks, server, allow_unauthenticated_webhooks }: Triggers) =>
  webhooks.filter(
    ({ auth }) => enabled && (auth !== "none" || allow_unauthenticated_webhooks || namesLoopback(server.host)),
  )
