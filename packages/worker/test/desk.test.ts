import { spawn } from "node:child_process"
import { copyFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { eventsOf, isRequest, makeRunner, type Request } from "@untether/core"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { Effect, FastCheck as fc, Stream } from "effect"
import { Seat } from "../src/desk/seat.ts"
import { judgeByProcesses, mayHaveOpen } from "../src/desk/unshared.ts"
import type { View } from "../src/desk/view.ts"
import { eventually, requestFor } from "./stage.ts"

const events = eventsOf("term")
const REQUEST: Request = { kind: "plan", text: "" }

const step = fc.tuple(
  fc.constantFrom("begin", "say", "ask", "overdue", "desk", "phone", "end", "away", "back", "summon"),
  fc.constantFrom("1", "2"),
)

describe("a terminal's session", () => {
  it("ends every view, and says nothing to a phone that was not called for, whatever happens in it", () =>
    fc.assert(
      fc.asyncProperty(fc.array(step, { maxLength: 30 }), async (steps) => {
        const views: Array<View> = []
        let away = false
        const around = {
          now: () => 0,
          isAway: () => away,
          changed: () => {},
          announce: (_: Seat, view: View) => views.push(view),
        }
        const seat = new Seat("term", { sessionId: "s", cwd: "/", controls: () => undefined }, around)
        const did = (...names: ReadonlyArray<string>) => steps.some(([name]) => names.includes(name))
        const ids = new Map<string, string>()
        for (const [at, [name, slot]] of steps.entries()) {
          const id = (name === "ask" ? ids.set(slot, String(at)) : ids).get(slot) ?? ""
          const view = views.at(-1)
          if (name === "begin") seat.emit(events.started())
          if (name === "say") seat.emit(events.finish(`text-${at}`, { kind: "text", text: "words" }))
          if (name === "ask") seat.ask(id, REQUEST, () => Effect.die("Only the phone's reply is sent."))
          if (name === "overdue") seat.markOverdue(id)
          if (name === "desk") seat.settled(id)
          if (name === "end") seat.emit(events.done({ answer: "answer" }))
          if (name === "summon") seat.bringToPhone()
          if (name === "away" || name === "back") {
            away = name === "away"
            seat.review()
          }
          const asked = name === "phone" && view && seat.take(view, id)
          if (view && asked) seat.answered(view, id, asked, true)
        }
        seat.close()

        if (!did("overdue", "away", "summon")) expect(views).toEqual([])
        for (const view of views) {
          const all = [...(await Effect.runPromise(Stream.runCollect(view.events)))]
          if (did("phone", "away", "summon")) continue
          expect(all.at(-1)).toMatchObject({ outcome: "done", answer: "", messages: [] })
          expect(all.some((event) => event._tag === "Action" && isRequest(event.detail))).toBe(true)
        }
      }),
      { seed: 20, numRuns: 300 },
    ))

  it("shows the next turn too when somebody typed just as the phone's prompt was sent", () => {
    const announced: Array<string | undefined> = []
    const seat = new Seat(
      "term",
      { sessionId: "s", cwd: "/", controls: () => undefined },
      {
        ...{ now: () => 0, isAway: () => false, changed: () => {} },
        announce: (_seat, _view, { prompt }) => announced.push(prompt),
      },
    )
    seat.expect(seat.newView(), "from the phone")
    for (const prompt of ["from the desk", "from the phone", "from the desk again"]) {
      seat.prompted(prompt)
      seat.emit(events.started())
      seat.emit(events.done())
    }
    expect(announced).toEqual(["from the phone"])
  })
})

describe("a terminal with no plugin", () => {
  const signs = { sessionId: "abc", newest: true, oursAt: Number.NEGATIVE_INFINITY }
  it.each([
    ["it has written to", "pi", { updatedAt: 200_000 }, true],
    ["it names", "pi --session abc", { updatedAt: 0, newest: false }, true],
    ["it could have continued", "pi", { updatedAt: 0 }, true],
    ["is older, and not the latest", "pi", { updatedAt: 0, newest: false }, false],
    ["only we have written to since it started", "pi", { updatedAt: 200_000, oursAt: 199_000 }, false],
  ])("and a session that %s", (_, command, more, expected) =>
    expect(mayHaveOpen({ command, startedAt: 100_000 }, { ...signs, ...more })).toBe(expected),
  )

  it.scopedLive.runIf(process.platform === "linux")("is found by its program, its folder and its terminal", () =>
    Effect.gen(function* () {
      const [cwd, other] = [yield* scratchFolder, yield* scratchFolder]
      const agent = scriptedEngine()
      agent.sessions.set("s", { cwd, prompts: [], updatedAt: 0 })
      const runner = yield* makeRunner(agent.engine)
      const program = join(other, "an-agent")
      copyFileSync("/bin/cat", program)
      const run = (command: string, ...args: Array<string>) =>
        Effect.acquireRelease(
          Effect.sync(() => spawn(command, args, { cwd })),
          (child) => Effect.sync(() => child.kill("SIGKILL")),
        )
      const judge = (folder: string) => judgeByProcesses("an-agent", runner, requestFor("t", { cwd: folder }), "s")
      yield* run(program)
      expect(yield* judge(cwd)).toBe(false)
      yield* run("script", "-qc", program, "/dev/null")
      yield* eventually(judge(cwd), Boolean)
      expect(yield* judge(other)).toBe(false)
    }),
  )
})
