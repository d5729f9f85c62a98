import { createHash, createHmac, timingSafeEqual } from "node:crypto"
import { mayServe, type Triggers, type Webhook } from "@untether/config"
import { Redacted } from "effect"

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

/** As much as can be told before the body is read. */
export const mayBeAuthentic = (hook: Pick<Webhook, "auth" | "secret">, headers: Headers) =>
  hook.auth.startsWith("hmac") || isAuthentic(hook, headers, new Uint8Array())

export const servedWebhooks = (triggers: Triggers) =>
  triggers.webhooks.filter((hook) => triggers.enabled && mayServe(triggers, hook))
