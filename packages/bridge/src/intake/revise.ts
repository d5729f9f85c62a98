import { Configuration } from "@untether/config"
import { Effect } from "effect"
import type { Arrival } from "../routing/arrival.ts"
import type { Job } from "../routing/job.ts"
import type { Route } from "../routing/route.ts"
import { Router } from "../routing/router.ts"
import { checkSize } from "../runs/runs.ts"
import { downloadImages, isImage } from "./attachments.ts"
import { speakerLine } from "./speaker.ts"

/** These commands only say how the rest of their message is to be sent. */
export const CARRIES_A_PROMPT = /^\s*\/(queue|steer|continue|new)(@\w+)?\s/i

export const isEngineCommand = (text: string) => /^\/[\w:-]+(\s|$)/.test(text)

/** All of a message but its prompt. */
export const directivesIn = (text: string, { prompt }: Route) => {
  const at = text.lastIndexOf(prompt)
  return (at < 0 ? text : text.slice(0, at) + text.slice(at + prompt.length)).trim()
}

/** The job's engine after an edit, or nothing if the edit leads to another folder or session. */
const engineAfter = (job: Job, route: Route, directives: string) => {
  // The chat may have moved on since, which is no part of the edit.
  if (directives === (job.written?.directives ?? "")) return job.engine
  const { project, branch } = route.context.value
  const stays = project === job.project && branch === job.branch && route.engine.source !== "resume line"
  return stays ? route.engine.value : undefined
}

/**
 * Puts an edit into the job that its message became, and keeps all else that came with it: files, forwards and what it
 * replied to. It gives nothing where the message would have to be read anew.
 */
export const revise = Effect.fnUntraced(function* ({ place, message }: Arrival, hasNewMedia: boolean, job: Job) {
  const { prompt, typed: before, written } = job
  const text = message.text.replace(CARRIES_A_PROMPT, "")
  const route = yield* (yield* Router).resolve(place, { ...message, text })
  const typed = route.prompt
  const directives = directivesIn(text, route)
  const engine = engineAfter(job, route, directives)
  if (before === undefined || typed === "" || engine === undefined) return undefined

  const startsAnew = /^\s*\/new\b/i.test(message.text) && text !== message.text && job.session._tag !== "New"
  // A transcript counts as typed, and a new file has yet to be saved.
  const unread = message.attachments.some((each) => each.kind === "voice" || (hasNewMedia && !isImage(each)))
  // An engine's own command goes alone, with no quotation and no speaker.
  const isAlone = prompt.text === before && speakerLine(yield* (yield* Configuration).current, message) === undefined
  if (startsAnew || unread || (isEngineCommand(typed) !== isEngineCommand(before) && !isAlone)) return undefined

  const { images: had = [] } = prompt
  const count = written?.images ?? 0
  const own = hasNewMedia ? yield* downloadImages(message.attachments) : had.slice(0, count)
  const revised = { ...prompt, text: prompt.text.replace(before, () => typed), images: [...own, ...had.slice(count)] }
  yield* checkSize(revised)
  return { ...job, engine, typed, prompt: revised, written: { directives, images: own.length } } satisfies Job
})
