import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { AGENTS, type Agent, APPROVE, DONE, FINAL, folderOf, listProcesses, makeStage } from "../src/live/index.ts"
import { THINKING } from "../src/model/index.ts"

const open = Effect.fnUntraced(function* (agent: Agent, permissions?: "ask") {
  const stage = yield* makeStage({ agent, permissions })
  const bridge = yield* stage.start
  const isCommand = (start: string) => (each: { readonly command: string }) => each.command.startsWith(start)
  return {
    ...stage,
    bridge,
    file: (name: string) => join(stage.project, name),
    running: (command: string) =>
      stage.poll(
        `\`${command}\` to run`,
        Effect.map(bridge.family, (family) => family.find(isCommand(command))),
      ),
    ended: ({ pid }: { readonly pid: number }) =>
      stage.poll(
        "the tool to end",
        Effect.map(listProcesses, (all) => all.every((each) => each.pid !== pid)),
      ),
  }
})

const suite = (agent: Agent) => {
  it.scopedLive("runs a task in the project, and answers", () =>
    Effect.gen(function* () {
      const { owner, file, telegram } = yield* open(agent)
      const answer = yield* owner.ask("[[bash: echo hi > made.txt]] [[say: all **good**]]")
      expect(answer.text).toContain("all good")
      expect(readFileSync(file("made.txt"), "utf8")).toBe("hi\n")
      expect(telegram.calls.filter(({ error }) => error)).toEqual([])
    }),
  )

  it.scopedLive("delivers all that the agent says, once and in order, and none of its thinking", () =>
    Effect.gen(function* () {
      const { owner, telegram } = yield* open(agent, "ask")
      const sent = yield* owner.send(
        "[[aside: One is wrong.\\nTwo is right.]] [[bash: touch made.txt]] [[say: Saved.]]",
      )
      yield* owner.tap(yield* owner.offered(APPROVE, sent), APPROVE)
      yield* owner.sees(FINAL, sent)
      const texts = telegram.calls.flatMap(({ method, params }) =>
        method === "sendMessage" ? String(params.text) : [],
      )
      const said = texts.filter((text) => !/^(starting|working|waiting)/.test(text)).join("\n")
      expect(said.match(/One is wrong|touch made|Saved/g)).toEqual(["One is wrong", "touch made", "Saved"])
      expect(JSON.stringify(telegram.calls)).not.toContain(THINKING)
    }),
  )

  it.scopedLive("resumes a session after a restart, until /new", () =>
    Effect.gen(function* () {
      const { owner, bridge, start } = yield* open(agent)
      yield* owner.ask("alpha")
      yield* bridge.stop()
      yield* start
      expect((yield* owner.ask("beta [[history]]")).text).toContain("alpha")
      yield* owner.command("/new")
      expect((yield* owner.ask("gamma [[history]]")).text).not.toContain("alpha")
    }),
  )

  for (const [name, button, runs] of [
    ["runs a command once it is approved", APPROVE, true],
    ["does not run a denied command", /deny/i, false],
  ] as const)
    it.scopedLive(name, () =>
      Effect.gen(function* () {
        const { owner, file } = yield* open(agent, "ask")
        const sent = yield* owner.send("[[bash: touch made.txt]]")
        const request = yield* owner.offered(APPROVE, sent)
        expect(request.text).toContain("touch made.txt")
        expect(existsSync(file("made.txt"))).toBe(false)
        yield* owner.tap(request, button)
        yield* owner.sees(FINAL, sent)
        expect(existsSync(file("made.txt"))).toBe(runs)
      }),
    )

  it.scopedLive("ends the tool on /cancel, and the session goes on", () =>
    Effect.gen(function* () {
      const { owner, running, ended } = yield* open(agent)
      const sent = yield* owner.send("alpha [[bash: sleep 97]]")
      const tool = yield* running("sleep 97")
      yield* owner.send("/cancel")
      yield* owner.sees(/^\W*cancelled/, sent)
      yield* ended(tool)
      expect((yield* owner.ask("beta [[history]]")).text).toContain("alpha")
    }),
  )

  // Gemini takes no message during a turn.
  it.scopedLive.skipIf(agent.id === "gemini")("changes the running turn on /steer", () =>
    Effect.gen(function* () {
      const { owner, running } = yield* open(agent)
      const sent = yield* owner.send("[[bash: sleep 4]] [[say: old way]]")
      yield* running("sleep 4")
      yield* owner.send("/steer [[say: new way]]")
      expect((yield* owner.sees(FINAL, sent)).text).toContain("new way")
    }),
  )

  // Codex asks without waiting for the answer, and Gemini has no questions.
  it.scopedLive.skipIf(["codex", "gemini"].includes(agent.id))("takes a button as the answer to a question", () =>
    Effect.gen(function* () {
      const { owner } = yield* open(agent, "ask")
      const sent = yield* owner.send("[[ask: Which colour? | Red | Blue]] [[results]]")
      yield* owner.tap(yield* owner.offered(/Blue/, sent), /Blue/)
      expect((yield* owner.sees(FINAL, sent)).text).toMatch(/results:.*Blue/s)
    }),
  )

  it.scopedLive("after kill -9, finishes the run with all that it said, repeats nothing and runs what was queued", () =>
    Effect.gen(function* () {
      const { owner, bridge, start, running, file } = yield* open(agent)
      const sent = yield* owner.send("alpha [[bash: echo x >> count.txt; until [ -e go ]; do sleep 0.3; done]]")
      yield* running("sleep 0.3")
      const queued = yield* owner.send("beta [[history]]")
      yield* owner.sees(/^\W*queued/, queued)
      yield* bridge.stop("SIGKILL")
      yield* start
      writeFileSync(file("go"), "")
      expect((yield* owner.sees(DONE, sent)).text).toContain("Now step 1.\n\nok")
      expect((yield* owner.sees(/^done.*history:/s, queued)).text).toMatch(/alpha.*beta/s)
      expect(readFileSync(file("count.txt"), "utf8")).toBe("x\n")
    }),
  )
}

for (const agent of AGENTS)
  if (folderOf(agent)) describe(agent.id, () => suite(agent))
  else it.skip(`${agent.id} is not on PATH`)
