import { makeRunner, type Settings } from "@untether/core"
import { type Recording, replay } from "@untether/testkit/replay"
import { Effect, Predicate, Schedule } from "effect"
import { codex } from "../src/codex/index.ts"

export const start = Effect.fnUntraced(function* (
  recording: Recording,
  options = {},
  machine: Parameters<typeof replay>[1] = {},
  cwd = "/project",
) {
  const played = yield* replay(recording, machine)
  const runner = yield* makeRunner(codex, { host: played.host, options })
  const sent = (method: string) =>
    played.sent.flatMap((message) => (Predicate.isRecord(message) && message.method === method ? [message.params] : []))
  const open = (settings: Settings = { level: "full" }, resume?: string, fork?: boolean) =>
    runner.open({ cwd, settings, resume, fork })
  return { runner, open, sent, played }
})

export const until = (holds: () => boolean) =>
  Effect.repeat(Effect.sync(holds), { until: Boolean, schedule: Schedule.spaced("2 millis") })

export const exchange = (method: string, outcome: object): Recording => [
  { dir: "in", data: { id: method, method } },
  { dir: "out", data: { id: method, ...outcome } },
]
export const notice = (method: string, params: object, id?: number): Recording => [
  { dir: "out", data: { id, method, params } },
]
export const boot: Recording = [
  { dir: "spawn", data: [] },
  ...exchange("initialize", { result: { userAgent: "untether/1.0.0" } }),
  { dir: "in", data: { method: "initialized" } },
]
export const configured = exchange("config/read", { result: { config: {} } })
