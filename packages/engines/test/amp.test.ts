// Amp's turns run on its own servers, so these recordings are written from its documentation.
import { describe, expect, it } from "@effect/vitest"
import { makeRunner, type RunRequest } from "@untether/core"
import { conformance } from "@untether/testkit/conformance"
import { assertLawful } from "@untether/testkit/contract"
import { type Recording, readRecording, replay } from "@untether/testkit/replay"
import { Effect, Stream } from "effect"
import { amp } from "../src/amp/index.ts"

const recordings = new URL("recordings/amp/", import.meta.url)
const prompted = { dir: "in", data: { type: "user" } } as const

const run = Effect.fnUntraced(function* (
  recording: Recording,
  request: Partial<RunRequest> = {},
  options: object = {},
) {
  const { host, launches } = yield* replay(recording)
  const runner = yield* makeRunner(amp, { host, options })
  return {
    launches,
    end: assertLawful(yield* Stream.runCollect(runner.run({ prompt: "Go", level: "full", ...request }))),
  }
})

describe("conformance", () => {
  for (const { name, check } of conformance(amp, recordings)) it.live(name, () => check)
})

it.scoped("a thread is continued unarchived in the configured mode, and its tokens are added up", () =>
  Effect.gen(function* () {
    const { launches, end } = yield* run(
      readRecording(new URL("tools.jsonl", recordings)),
      { resume: "T-1" },
      { mode: "high" },
    )
    expect(launches[0]?.args.join(" ")).toMatch(/^threads continue T-1 .*--no-archive-after-execute .*--mode=high$/)
    expect(end).toMatchObject({ model: "high", usage: { inputTokens: 300, outputTokens: 15, modelCalls: 3 } })
  }),
)

it.scoped("it is never started below full", () =>
  Effect.map(run([], { level: "edits" }), ({ launches, end }) =>
    expect([launches, end.outcome]).toEqual([[], "error"]),
  ),
)

it.scoped("a login flow is cut short, and its address is not passed on", () =>
  Effect.gen(function* () {
    const said = ["No API key found. Starting login flow...", "https://example.com/login"]
    const { end } = yield* run([prompted, ...said.map((data) => ({ dir: "out", data }) as const), { dir: "stall" }])
    expect(end.failure).toEqual({ kind: "login", message: expect.not.stringContaining("example.com") })
  }),
)

it.scoped.each([
  ["Error: Couldn't connect to the Amp server", "network"],
  ["Error: This thread is archived and cannot be continued", "session-gone"],
])("an early exit is explained: %s", ([data, kind]) =>
  Effect.map(run([prompted, { dir: "err", data }, { dir: "exit", data: { code: 1, signal: null } }]), ({ end }) =>
    expect(end.failure?.kind).toBe(kind),
  ),
)

it.scoped("it tells its version, and dangerously_allow_all chooses full", () =>
  Effect.gen(function* () {
    const { host } = yield* replay([{ dir: "out", data: "0.0.1790142911 (released 2026-09-23)" }])
    const runner = yield* makeRunner(amp, { host, options: { dangerously_allow_all: true } })
    expect(yield* runner.inspect ?? Effect.void).toEqual({ version: "0.0.1790142911", login: "unknown" })
    expect(runner.defaults?.permissions).toBe("full")
  }),
)
