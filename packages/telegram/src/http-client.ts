import { File } from "node:buffer"
import { Predicate } from "effect"

export interface HttpClient {
  /** Gives the Bot API's reply, whether that is a result or a refusal. */
  readonly call: (url: string, params: object, signal: AbortSignal) => Promise<unknown>
  readonly get: (url: string, signal: AbortSignal) => Promise<Pick<Response, "ok" | "status" | "body">>
}

export const JSON_TYPE = { "content-type": "application/json" }

export const hasFile = (params: object): boolean => Object.values(params).some((value) => value instanceof File)

/** `options` may hold a dispatcher, which fits only the `fetch` and `FormData` of its own undici. */
export const fetchClient = (own: Pick<typeof globalThis, "fetch" | "FormData">, options: object = {}): HttpClient => {
  // To be ready for a redirect, `fetch` would keep a copy of all that it uploads.
  const shared = { ...options, redirect: "error" } as const
  const encode = (params: object) => {
    if (!hasFile(params)) return { body: JSON.stringify(params), headers: JSON_TYPE }
    const body = new own.FormData()
    for (const [name, value] of Object.entries(params))
      if (value !== undefined)
        body.set(name, value instanceof File || Predicate.isString(value) ? value : JSON.stringify(value))
    return { body }
  }
  return {
    get: (url, signal) => own.fetch(url, { ...shared, signal }),
    call: async (url, params, signal) =>
      (await own.fetch(url, { ...shared, ...encode(params), method: "POST", signal })).json(),
  }
}
