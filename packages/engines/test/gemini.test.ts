import { appendFileSync, mkdirSync, utimesSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { fileURLToPath } from "node:url"
import { describe, expect, it } from "@effect/vitest"
import { makeRunner } from "@untether/core"
import { conformance } from "@untether/testkit/conformance"
import { readRecording, replay } from "@untether/testkit/replay"
import { Effect, Stream } from "effect"
import { gemini } from "../src/gemini/index.ts"
import { profile } from "../src/gemini/profile.ts"
import { withGate } from "./gate-host.ts"
import { homeForAll, onHost, scratch, turn } from "./support.ts"

const recordings = new URL("recordings/gemini/", import.meta.url)

const withPreload = withGate(({ env }) => env?.UNTETHER_GATE, { type: "hello" })

const withPlanOnDisk = onHost(onHost(gemini, withPreload), (host) => ({
  ...host,
  spawn: (launch) =>
    Effect.map(host.spawn(launch), (child) => ({
      ...child,
      lines: Stream.map(child.lines, (line) => line.replaceAll("/plans/", fileURLToPath(recordings))),
    })),
}))

const store = (home: string, sessionId: string, age: number, prompt?: string, kind = "main") => {
  const chats = join(home, ".gemini/tmp/project/chats")
  mkdirSync(chats, { recursive: true })
  writeFileSync(join(home, ".gemini/projects.json"), JSON.stringify({ projects: { "/project": "project" } }))
  const said = ["<session_context>", ...(prompt ? [prompt] : [])].map((text) => ({ type: "user", content: [{ text }] }))
  const file = join(chats, `session-2026-01-01T00-00-${sessionId.slice(0, 8)}.jsonl`)
  writeFileSync(file, [{ sessionId, kind }, ...said].map((row) => `${JSON.stringify(row)}\n`).join(""))
  utimesSync(file, 1000 - age, 1000 - age)
  return file
}

describe("Gemini", () => {
  for (const { name, check } of conformance(withPlanOnDisk, recordings, { machine: { home: homeForAll() } }))
    it.live(name, () => check)

  it.scopedLive("is dropped once its session has gone on in a terminal", () =>
    Effect.gen(function* () {
      const home = yield* scratch
      const { host, launches } = yield* replay(readRecording(new URL("answer.jsonl", recordings)), { home })
      const runner = yield* makeRunner(gemini, { host, options: { skip_trust: true } })
      const session = yield* runner.open({ cwd: "/project", settings: { level: "full" } })
      const { end } = yield* turn(session, "hi")
      expect(launches[0]?.args).toEqual(["--acp", "--approval-mode", "default", "--skip-trust"])
      expect((yield* session.commands).map(({ name }) => name)).toEqual(["memory"])
      expect(yield* session.reusable({ level: "plan" })).toBe(true)
      appendFileSync(store(home, end.sessionId ?? "", 0, "hi"), "{}\n")
      expect(yield* session.reusable({ level: "full" })).toBe(false)
    }),
  )

  it.scopedLive("lists the sessions that hold a prompt, and tells its version", () =>
    Effect.gen(function* () {
      const home = yield* scratch
      const { host } = yield* replay([{ dir: "out", data: "0.72.0" }], { home, env: { GEMINI_API_KEY: "key" } })
      const runner = yield* makeRunner(gemini, { host })
      store(home, "stub", 0)
      store(home, "helper", 1, "Look around", "subagent")
      store(home, "new", 2, "Be brief.\n\n---\n\nFix it")
      store(home, "old", 3, "Hello")
      expect(yield* runner.sessions?.("/project", 5) ?? Effect.void).toMatchObject([{ title: "Fix it" }, { id: "old" }])
      expect(yield* runner.sessions?.("/elsewhere", 5) ?? Effect.void).toEqual([])
      expect(yield* runner.inspect ?? Effect.void).toEqual({ version: "0.72.0", login: "signed in" })
      expect(runner.startupFiles?.("/project")).toContain("/project/GEMINI.md")
    }),
  )

  it("turns only the thoughts that are retries into notices", () => {
    const thinks = (text: string) => profile.normalise?.({ sessionUpdate: "agent_thought_chunk", content: { text } })
    expect(thinks('[Retry 2/10] {"error":{}}. Retrying in 8s...')).toEqual({
      sessionUpdate: "retry",
      text: "The provider did not answer. Trying again in 8s (2/10).",
    })
    expect(thinks("_[Stream interrupted. Retrying response...]_")?.sessionUpdate).toBe("retry")
    expect(thinks("Hmm")?.sessionUpdate).toBe("agent_thought_chunk")
  })

  it("knows a tool by its call's id", () => {
    const kindOf = (toolCallId: string) => profile.describe({ toolCallId }, "/")?.kind
    expect(["invoke_agent__1", "google_web_search-1", "x"].map(kindOf)).toEqual(["subagent", "search", "tool"])
  })
})
