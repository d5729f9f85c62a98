import { FileSystem } from "@effect/platform/FileSystem"
import { Delivery, newId, Setup } from "@untether/bridge/api"
import { clip, lines, type Piece, sentence } from "@untether/chat"
import type { Webhook } from "@untether/config"
import { Effect, Record, Schedule } from "effect"
import { request } from "../net/request.ts"
import { locateFile, writeWhole } from "./files.ts"
import { isForm, type Payload, type Posted, readPayload, withNames } from "./payload.ts"
import { labelOf, planRun, type Trigger, targetOf } from "./target.ts"
import { render, renderHeaders, renderUrl } from "./template.ts"

const FORWARD = { timeout: "15 seconds", retries: 2, backoff: Schedule.exponential("2 seconds") } as const
const LONGEST_NOTE = 3500

/** Gives the step that stores a note. With an origin, a reply to it is never routed by what its text says. */
export const planNote = Effect.fnUntraced(function* (trigger: Trigger, body: Piece) {
  const { place, ...target } = yield* targetOf(trigger)
  const origin = { runId: newId(), ...target }
  return Effect.asVoid((yield* Delivery).say(place.at, lines(labelOf(trigger), body), { origin }))
})

/** Another machine's temporary folder may be shared with other people, so its home folder's cache is used. */
const uploadFolder = Effect.fnUntraced(function* (hook: Webhook) {
  if ((yield* targetOf(hook)).machine !== undefined) return `~/.cache/untether-uploads/${newId()}`
  return yield* (yield* FileSystem).makeTempDirectory({ prefix: "untether-upload-" })
})

/** Saves the payload's file, if it has one, and gives what templates see. */
const saveUpload = Effect.fnUntraced(function* (hook: Webhook, { data, upload }: Payload) {
  if (!upload) return data
  const { filename, bytes } = upload
  const destination = hook.file_destination ?? `${yield* uploadFolder(hook)}/`
  const template = destination.replace(/\/$/, "/{{file.filename}}")
  const location = yield* locateFile(hook, template, withNames(data, { file: { filename } }))
  return withNames(data, { file: { filename, saved_path: yield* writeWhole(location, bytes, "append_timestamp") } })
})

const forward = Effect.fnUntraced(function* (hook: Webhook, template: string, posted: Posted, data: unknown) {
  const url = yield* renderUrl(template, data)
  const own = renderHeaders(hook.forward_headers, withNames(data, { env: (yield* Setup).env }))
  const headers = {
    "content-type": isForm(hook, posted.contentType) ? posted.contentType : "application/json",
    ...Record.mapKeys(own, (name) => name.toLowerCase()),
  }
  const attempt = request({ url, method: hook.forward_method, headers, body: posted.body, timeout: FORWARD.timeout })
  yield* Effect.retry(attempt, { times: FORWARD.retries, schedule: FORWARD.backoff, while: (error) => error.transient })
  return `Forwarded to \`${new URL(url).host}\`.`
})

/** Does what a webhook asks for, and gives the step that stores what follows from it. */
export const webhookAction = Effect.fnUntraced(function* (hook: Webhook, posted: Posted) {
  const payload = yield* readPayload(hook, posted)
  const data = yield* saveUpload(hook, payload)
  const succeeded = (note: string) =>
    hook.notify_on_success ? planNote(hook, sentence(note)) : Effect.succeed(Effect.void)
  switch (hook.action) {
    case "agent_run":
      return yield* planRun(hook, render(hook.prompt_template, data), true)
    case "notify_only":
      return yield* planNote(hook, clip(render(hook.message_template, data), LONGEST_NOTE))
    case "http_forward":
      return yield* succeeded(yield* forward(hook, hook.forward_url, posted, data))
    case "file_write": {
      const location = yield* locateFile(hook, hook.file_path, data)
      const path = yield* writeWhole(location, payload.upload?.bytes ?? posted.body, hook.on_conflict)
      return yield* succeeded(`Wrote \`${path}\`.`)
    }
  }
})
