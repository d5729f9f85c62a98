import { expect, it } from "@effect/vitest"
import { Cause, Effect, Stream } from "effect"
import { type Recording, replay } from "../src/replay.ts"

const launch = { command: "engine", args: ["--session-id", "live-session"], cwd: "/" }

const converse = Effect.fnUntraced(function* (recording: Recording, ...messages: ReadonlyArray<object>) {
  const child = yield* (yield* replay(recording)).host.spawn(launch)
  yield* Effect.forEach(messages, child.send)
  yield* child.closeInput
  return [...(yield* Stream.runCollect(child.lines))].map((line) => JSON.parse(line))
}, Effect.scoped)

it.effect("recorded ids become the live ones, except on the other side's own requests", () =>
  Effect.gen(function* () {
    const printed = yield* converse(
      [
        { dir: "spawn", data: ["engine", "--session-id", "recorded-session"] },
        { dir: "in", data: { id: 1, method: "go", params: { uuid: "recorded-uuid" } } },
        { dir: "out", data: { id: 1, result: ["recorded-uuid", "recorded-session"] } },
        { dir: "out", data: { id: 1, method: "ask" } },
      ],
      { id: 7, method: "go", params: { uuid: "live-uuid" } },
    )
    expect(printed).toEqual([
      { id: 7, result: ["live-uuid", "live-session"] },
      { id: 1, method: "ask" },
    ])
  }),
)

it.effect.each([{ method: "stop" }, { method: "go", params: { allow: true } }])(
  "the wrong message %j fails the test",
  (message) =>
    Effect.gen(function* () {
      const wanted = { dir: "in", data: { method: "go" }, expect: { params: { allow: false } } } as const
      const cause = yield* Effect.flip(Effect.sandbox(converse([wanted], message)))
      expect(Cause.pretty(cause)).toContain(`the engine sent ${JSON.stringify(message)}`)
    }),
)

it.scoped("each spawn plays the next process, until there is none", () =>
  Effect.gen(function* () {
    const { host, launches } = yield* replay([
      { dir: "spawn", data: [] },
      { dir: "err", data: "broken" },
      { dir: "exit", data: { code: 3, signal: null } },
      { dir: "spawn", data: [] },
      { dir: "stall" },
    ])
    expect(yield* (yield* host.spawn(launch)).exit).toEqual({ code: 3, signal: null, stderr: "broken\n" })
    const second = yield* host.spawn(launch)
    expect(yield* Effect.zipRight(second.closeInput, second.running)).toBe(true)
    expect((yield* Effect.flip(host.spawn(launch))).message).toContain("no process for engine")
    expect(launches).toHaveLength(3)
  }),
)
