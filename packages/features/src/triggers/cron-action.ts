import { problem, Setup } from "@untether/bridge/api"
import type { Cron, Fetch } from "@untether/config"
import { Duration, Effect } from "effect"
import { request } from "../net/request.ts"
import { locateFile, readWhole } from "./files.ts"
import { planRun } from "./target.ts"
import { render, renderHeaders, show } from "./template.ts"

const PARSERS: Record<Fetch["parse_as"], (text: string) => unknown> = {
  text: (text) => text,
  json: JSON.parse,
  lines: (text) => text.split(/\r?\n/).filter((line) => line.trim() !== ""),
}

const load = Effect.fnUntraced(function* (cron: Cron, fetch: Fetch) {
  if (fetch.type === "file_read") return yield* readWhole(yield* locateFile(cron, fetch.file_path, {}), fetch.max_bytes)
  const names = { env: (yield* Setup).env }
  const posts = fetch.type === "http_post"
  return yield* request({
    url: render(fetch.url, names),
    method: posts ? "POST" : "GET",
    headers: renderHeaders(fetch.headers, names),
    body: posts && fetch.body !== undefined ? render(fetch.body, names) : undefined,
    timeout: Duration.seconds(fetch.timeout_seconds),
    mostBytes: fetch.max_bytes,
  })
})

const fetchData = (cron: Cron, fetch: Fetch) =>
  load(cron, fetch).pipe(
    Effect.tryMap({
      try: (bytes) => PARSERS[fetch.parse_as](new TextDecoder().decode(bytes)),
      catch: () => problem("The data is not JSON. Check the source, or `parse_as`."),
    }),
    Effect.catchAll(({ message }) => {
      const why = `The fetch failed. ${message}`
      return fetch.on_failure === "abort" ? problem(why) : Effect.succeed(`[${why}]`)
    }),
  )

/** Loads what a cron needs, and gives the step that stores its run. */
export const cronAction = Effect.fnUntraced(function* (cron: Cron) {
  const { fetch, prompt = "", prompt_template: template } = cron
  if (!fetch) return yield* planRun(cron, template === undefined ? prompt : render(template, {}), false)
  const data = yield* fetchData(cron, fetch)
  const text = template === undefined ? `${prompt}\n\n${show(data)}` : render(template, { [fetch.store_as]: data })
  return yield* planRun(cron, text, true)
})
