import { problem } from "@untether/bridge/api"
import type { Webhook } from "@untether/config"
import { Effect, Predicate } from "effect"

/** A request's body, as it came. */
export interface Posted {
  readonly contentType: string
  readonly body: Buffer<ArrayBuffer>
}

export interface Payload {
  /** What templates see. */
  readonly data: unknown
  /** A form's first file. */
  readonly upload?: { readonly filename: string; readonly bytes: Uint8Array }
}

const LONGEST_NAME = 120

const plainName = (name: string) =>
  name
    .slice(Math.max(name.lastIndexOf("/"), name.lastIndexOf("\\")) + 1)
    .slice(-LONGEST_NAME)
    .replace(/^\.|[^\w.-]/g, "_") || "upload"

const readForm = async ({ contentType, body }: Posted): Promise<Payload> => {
  const parts = [...(await new Response(body, { headers: { "content-type": contentType } }).formData())]
  const form = Object.fromEntries(parts.filter(([, value]) => Predicate.isString(value)))
  const data = { ...form, form }
  const [file] = parts.flatMap(([, value]) => (Predicate.isString(value) ? [] : [value]))
  if (!file) return { data }
  return { data, upload: { filename: plainName(file.name), bytes: new Uint8Array(await file.arrayBuffer()) } }
}

export const isForm = (hook: Webhook, contentType: string) =>
  hook.accept_multipart && /^multipart\/form-data/i.test(contentType)

/** GitHub's default is a form with the JSON in its `payload` field. `curl -d` gives bare JSON the same type. */
export const unwrapPayload = (posted: Posted): Posted => {
  if (!/^application\/x-www-form-urlencoded/i.test(posted.contentType)) return posted
  const text = posted.body.toString()
  const payload = /^\s*[[{]/.test(text) ? null : new URLSearchParams(text).get("payload")
  return payload === null ? posted : { contentType: "application/json", body: Buffer.from(payload) }
}

export const readPayload = (hook: Webhook, posted: Posted) =>
  Effect.tryPromise({
    try: async (): Promise<Payload> =>
      isForm(hook, posted.contentType)
        ? readForm(posted)
        : { data: JSON.parse(new TextDecoder().decode(posted.body) || "{}") },
    catch: () =>
      problem(
        `The body is not JSON, or a form with ${hook.accept_multipart ? "a file or " : ""}JSON as its payload field.`,
      ),
  })

/** Adds names of ours to a payload's, which cannot then stand in for them. */
export const withNames = (data: unknown, names: object): object => ({
  ...(Predicate.isObject(data) ? data : {}),
  ...names,
})
