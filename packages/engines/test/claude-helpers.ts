import { isRequest, makeRunner, type Reply, type RunEvent, type Session, type Settings } from "@untether/core"
import { type Recording, readRecording, replay } from "@untether/testkit/replay"
import { Effect, type Stream } from "effect"
import { claude } from "../src/claude/index.ts"
import { observe } from "./support.ts"

export const recordings = new URL("recordings/claude/", import.meta.url)

interface Given {
  readonly settings?: Partial<Settings>
  readonly options?: object
  readonly machine?: Parameters<typeof replay>[1]
  readonly resume?: string
  readonly fork?: boolean
}

export const runnerOn = Effect.fnUntraced(function* (recording: string | Recording, { options, machine }: Given = {}) {
  const lines = typeof recording === "string" ? readRecording(new URL(`${recording}.jsonl`, recordings)) : recording
  const played = yield* replay(lines, machine)
  return { ...played, runner: yield* makeRunner(claude, { host: played.host, options }) }
})

export const sessionOn = Effect.fnUntraced(function* (recording: string | Recording, given: Given = {}) {
  const played = yield* runnerOn(recording, given)
  const settings = { level: "full" as const, ...given.settings }
  const session = yield* played.runner.open({ cwd: "/project", resume: given.resume, fork: given.fork, settings })
  return { ...played, session }
})

/** Follows a run to its end, giving every request the reply, if there is one. */
export const follow = Effect.fnUntraced(function* (session: Session, run: Stream.Stream<RunEvent>, reply?: Reply) {
  const { end, details } = yield* observe(
    run,
    ({ id, detail }) => reply && isRequest(detail) && session.respond(id, reply),
  )
  return { end, of: (kind: string) => details.filter((detail) => detail.kind === kind) }
})

export const turn = (session: Session, reply?: Reply, settings?: Settings) =>
  follow(session, session.run({ text: "Go" }, settings), reply)

// The lines of a recording that is written by hand, for what the real CLI cannot be made to do on cue.
export const out = (data: unknown) => ({ dir: "out", data }) as const
export const takes = (data: unknown, expect?: unknown) => ({ dir: "in", data, expect }) as const
export const exits = (code: number) => ({ dir: "exit", data: { code, signal: null } }) as const
export const control = (subtype: string) =>
  takes({ type: "control_request", request_id: `recorded-${subtype}`, request: { subtype } })
export const answers = (subtype: string, body: object) =>
  out({ type: "control_response", response: { request_id: `recorded-${subtype}`, ...body } })
export const opening = [control("initialize"), control("apply_flag_settings")]
export const prompt = takes({ type: "user", uuid: "first-prompt" })
export const init = out({ type: "system", subtype: "init", session_id: "s1", model: "m", permissionMode: "default" })
export const begun = [...opening, prompt, init]
const MODELS = ["default", "sonnet"].map((value) => ({ value, resolvedModel: `${value}-1`, displayName: value }))
/** A resumed session is asked for the user's settings, and for the model that it is on. */
export const reopening = (effective: object = {}, model = "default-1") => [
  ...opening,
  control("get_settings"),
  answers("get_settings", { response: { effective, applied: { model } } }),
  control("list_models"),
  answers("list_models", { response: { models: MODELS } }),
]
export const resumed = [...reopening(), prompt, init]
export const result = (fields: object = {}) =>
  out({ type: "result", is_error: false, result: "Done.", user_message_uuids: ["first-prompt"], ...fields })
export const says = (block: object, fields: object = {}) =>
  out({ type: "assistant", message: { content: [block] }, ...fields })
export const call = (name: string, input: object, structured?: object) => [
  says({ type: "tool_use", id: name, name, input }),
  out({
    type: "user",
    message: { content: [{ type: "tool_result", tool_use_id: name }] },
    tool_use_result: structured,
  }),
]
