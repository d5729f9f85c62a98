import { Bot, TelegramError } from "gramio"

export interface HttpClient {
  /** Gives the Bot API's reply, whether that is a result or a refusal. */
  readonly call: (
    bot: { readonly root: string; readonly token: string },
    method: string,
    params: unknown,
    signal: AbortSignal,
  ) => Promise<unknown>
  readonly get: (url: string, signal: AbortSignal) => Promise<Pick<Response, "ok" | "status" | "body">>
}

/** To be ready for a redirect, `fetch` would keep a copy of all that it uploads. */
const NO_REDIRECTS = { redirect: "error" } as const

export const gramioClient: HttpClient = {
  get: (url, signal) => fetch(url, { ...NO_REDIRECTS, signal }),
  call: async ({ root, token }, method, params, signal) => {
    // gramio takes an abort signal only for a whole `Bot`, and one costs microseconds.
    const { api } = new Bot(token, { api: { baseURL: `${root}/bot`, fetchOptions: { ...NO_REDIRECTS, signal } } })
    try {
      return { ok: true, result: await Reflect.apply(Reflect.get(api, method), api, [params]) }
    } catch (error) {
      if (!(error instanceof TelegramError)) throw error
      return { ok: false, error_code: error.code, description: error.message, parameters: error.payload }
    }
  },
}
