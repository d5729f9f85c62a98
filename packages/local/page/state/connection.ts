import { signal } from "@preact/signals"
import { get, set } from "idb-keyval"
import { SHUT_OUT } from "../../src/page-rules.ts"
import type { Act, Outcome, Sync } from "../../src/protocol.ts"
import { toast } from "./toast.ts"

const RETRY_MILLISECONDS = 1000
const bytesOf = (text: string) => new TextEncoder().encode(text)

export const connection = signal<"connecting" | "open" | "lost" | "shut out">("connecting")

/** Good for one start of untether. */
let pass = ""
/** From the printed link, until it has been tried. */
let secret: string | undefined

export interface Answer extends Outcome {
  /** 0 if none came. */
  readonly status: number
}

/** By XMLHttpRequest, since `fetch` cannot tell how much has been sent. */
const request = (path: string, body?: object, onProgress?: (share: number) => void) =>
  new Promise<Answer>((resolve) => {
    const call = new XMLHttpRequest()
    call.open(body ? "POST" : "GET", path)
    call.responseType = "json"
    call.setRequestHeader("authorization", `Bearer ${pass}`)
    call.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total)
    call.onloadend = () => resolve({ ...call.response, status: call.response ? call.status : 0 })
    call.send(body && JSON.stringify(body))
  })

export const post = (act: typeof Act.Encoded, onProgress?: (share: number) => void) => request("/act", act, onProgress)

/** Gives nothing if the act was refused or did not arrive. The person has then been told why. */
export const perform = async (act: typeof Act.Encoded): Promise<Outcome | undefined> => {
  const answer = await post(act)
  const notice = answer.status === 0 ? "untether did not answer. Try again once it is back." : answer.notice
  if (notice) toast(notice)
  return answer.status === 200 ? answer : undefined
}

export const fetchFile = (id: string) =>
  fetch(`/files/${id}`, { headers: { authorization: `Bearer ${pass}` } })
    .then((response) => (response.ok ? response.blob() : undefined))
    .catch(() => undefined)

/** Takes the secret out of the address bar, so that it is neither bookmarked nor seen. */
const takeSecret = () => {
  const found = /^#secret=(\w+)$/.exec(location.hash)?.[1]
  if (!found) return
  secret = found
  history.replaceState(null, "", "/")
}

/** The key is kept in a form that can sign, but that no script can read back. */
const enter = async () => {
  const { key, status } = await request("/enter", { secret })
  if (status !== 0) secret = undefined
  if (!key) return
  await set(
    "key",
    await crypto.subtle.importKey("raw", bytesOf(key), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]),
  )
}

const sign = async (key: CryptoKey, challenge: string) =>
  btoa(String.fromCharCode(...new Uint8Array(await crypto.subtle.sign("HMAC", key, bytesOf(challenge)))))

/** Ends with the socket, and says why. */
const listen = (onSync: (sync: Sync) => void) =>
  new Promise<"lost" | "shut out">((resolve) => {
    const socket = new WebSocket(`ws://${location.host}/events?${new URLSearchParams({ pass })}`)
    socket.onmessage = ({ data }) => {
      onSync(JSON.parse(data))
      connection.value = "open"
    }
    socket.onclose = ({ code }) => resolve(code === SHUT_OUT ? "shut out" : "lost")
  })

/** A tab that is shut out keeps trying too, since the link may be opened in another. */
export const stayConnected = async (onSync: (sync: Sync) => void) => {
  takeSecret()
  addEventListener("hashchange", takeSecret)
  for (;;) {
    const { challenge } = await request("/challenge")
    const key = await get<CryptoKey>("key")
    pass = key && challenge ? await sign(key, challenge) : ""
    const end = !challenge ? "lost" : key ? await listen(onSync) : "shut out"
    if (end === "shut out" && secret) await enter()
    else {
      if (end === "shut out") onSync({ whole: true, changed: [], removed: [] })
      if (connection.value !== "shut out") connection.value = end
      await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS))
    }
  }
}
