import { describe, expect, it } from "@effect/vitest"
import { Unreachable } from "@untether/chat"
import { FINAL, startTestBridge } from "@untether/testkit/test-bridge"
import { Clock, Effect, TestClock } from "effect"
import { Router } from "../../bridge/src/routing/router.ts"
import { makeAlarms } from "../../bridge/src/schedule/alarms.ts"
import { Scheduler } from "../../bridge/src/schedule/scheduler.ts"
import { nextTime } from "../src/schedule/cron-times.ts"
import { eventually } from "./net/mock.ts"

describe("alarms", () => {
  it.scoped("keep no timer while none is set, and notice a jump of the clock within 30 seconds", () =>
    Effect.gen(function* () {
      const clock = yield* Effect.clock
      let jump = 0
      const jumpy: Clock.Clock = Object.create(clock, {
        currentTimeMillis: { value: Effect.map(clock.currentTimeMillis, (now) => now + jump) },
      })
      const rung: Array<string> = []
      const alarms = yield* makeAlarms
      yield* Effect.forkScoped(Effect.withClock(alarms.run, jumpy))
      yield* TestClock.adjust(1)
      expect([...(yield* TestClock.sleeps())]).toEqual([])

      for (const [key, at] of Object.entries({ late: 9e6, second: 2e6, first: 1e6, cleared: 1e6 }))
        yield* alarms.set(
          key,
          at,
          Effect.sync(() => void rung.push(key)),
        )
      yield* alarms.clear("cleared")
      yield* TestClock.adjust(1)
      jump = 3e6
      yield* TestClock.adjust("30 seconds")
      expect(rung).toEqual(["first", "second"])
    }),
  )
})

describe("a schedule's times", () => {
  const next = (schedule: string, after: string) =>
    new Date(nextTime(schedule, Date.parse(after), { timezone: "Australia/Melbourne" }) ?? 0).toISOString().slice(0, 16)

  it("meet a time that daylight saving skips as the clocks go forward", () =>
    expect(next("30 2 * * *", "2027-10-02T15:50Z")).toBe("2027-10-02T16:00"))

  it("meet a time that comes twice only once, and keep intervals going", () => {
    expect(next("30 2 * * *", "2027-04-03T15:00Z")).toBe("2027-04-03T15:30")
    for (const after of ["15:30", "16:10"]) expect(next("30 2 * * *", `2027-04-03T${after}Z`)).toBe("2027-04-04T16:30")
    expect(next("*/20 * * * *", "2027-04-03T16:10Z")).toBe("2027-04-03T16:20")
  })

  it("need both the day and the weekday", () =>
    expect(next("0 0 13 * 5", "2027-01-01T00:00Z")).toBe("2027-08-12T14:00"))
})

describe("/at", () => {
  it.scoped("as a reply carries that message, its folder and its own picture", () =>
    Effect.gen(function* () {
      const { chat, ask, command, agent, root } = yield* startTestBridge({
        config: (root) => ({ projects: { other: { path: root } } }),
      })
      const answer = yield* ask("/other [[say: Move to the walrus queue.]]")
      const attachments = [{ kind: "photo", bytes: Uint8Array.of(1) }] as const
      yield* command("/at 2m do this", { replyTo: answer.id, attachments })
      yield* TestClock.adjust("3 minutes")
      yield* chat.waitFor(/^done[\s\S]*⏰ at/)
      expect(agent.turns[1]).toMatchObject({
        cwd: root,
        prompt: { text: expect.stringMatching(/^do this\n[\s\S]*walrus/), images: [{}] },
      })
    }),
  )

  it.scoped("is listed by its prompt while it runs", () =>
    Effect.gen(function* () {
      const { command, agent } = yield* startTestBridge()
      yield* command("/at 2m tidy up [[hang]]")
      yield* Effect.zipRight(TestClock.adjust("3 minutes"), agent.prompted(1))
      expect((yield* command("/status")).text).toContain("⏰ at · tidy up")
    }),
  )

  it.scoped("runs once in a session of its own, though the bridge crashes before and after", () =>
    Effect.gen(function* () {
      const { chat, ask, command, agent, bridge, start, project } = yield* startTestBridge()
      yield* ask("alpha")
      expect((yield* command("/at 2m later [[history]]")).text).toContain("runs in 2m 00s")
      expect((yield* command("/status")).text).toBe("Scheduled\n• later [[history]] · in 2m 00s")
      yield* bridge.crash
      yield* TestClock.adjust("3 minutes")
      const second = yield* start
      expect((yield* chat.waitFor("history: later")).text).toContain("⏰ at")
      yield* second.crash
      yield* start
      expect((yield* ask("beta [[history]]")).text).toContain("history: alpha; beta")
      expect(agent.turns.map(({ cwd }) => cwd)).toEqual([project, project, project])
    }),
  )

  it.scoped("is confirmed with the clock time and zone, and asks when a day may be part of the prompt", () =>
    Effect.gen(function* () {
      const config = { triggers: { default_timezone: "Australia/Brisbane" } }
      const { chat, command, agent } = yield* startTestBridge({ config })
      expect((yield* command("/at tomorrow 9am 3 tests fail")).text).toMatch(
        /runs in 23h 00m, on Fri, 2 Jan, 9:00\sam AEST\.\n3 tests fail$/,
      )
      const asking = yield* command("/at 11am friday notes")
      yield* chat.tap(asking, /Thu.*friday notes/)
      yield* chat.waitFor("runs in 1h 00m")
      yield* TestClock.adjust("1 hour")
      yield* chat.waitFor(FINAL)
      expect(agent.turns.map(({ prompt }) => prompt.text)).toEqual(["friday notes"])
    }),
  )

  it.scoped("is dropped one at a time, and never by stopping a turn or by /new", () =>
    Effect.gen(function* () {
      const { chat, command, agent, replyTo, offers } = yield* startTestBridge()
      const own = yield* chat.say("/at 1h by my message")
      yield* replyTo(own, /Scheduled/)
      const confirmed = yield* command("/at 1h by its confirmation")
      const withButton = yield* command("/at 1h by its button")
      yield* command("/at 1h from the list")
      yield* command("/at 1h kept", { topic: "7" })

      const running = yield* chat.say("[[bash: true]]")
      yield* offers(/Approve/)
      expect((yield* command("/cancel")).text.match(/^• /gm)).toHaveLength(5)
      yield* replyTo(running, /^cancelled/)
      expect((yield* command("/new")).text).toContain("Still scheduled:")

      expect((yield* command("/cancel", { replyTo: own.id })).text).toMatch(/^Cancelled: by my message/)
      expect((yield* command("/cancel", { replyTo: confirmed.id })).text).toMatch(/^Cancelled: by its confirmation/)
      yield* chat.tap(withButton, /^Cancel$/)
      expect(yield* chat.waitFor("Cancelled: by its button")).toMatchObject({ id: withButton.id, buttons: [] })
      yield* chat.tap(yield* command("/cancel"), /from the list/)
      yield* chat.waitFor("Cancelled: from the list")

      yield* TestClock.adjust("1 hour")
      expect((yield* chat.waitFor(/^done/)).topic).toBe("7")
      expect(agent.turns.slice(1).map(({ prompt }) => prompt.text)).toEqual(["kept"])
    }),
  )

  it.scoped("refuses what is out of bounds", () =>
    Effect.gen(function* () {
      const { command } = yield* startTestBridge()
      for (const args of ["", "5m", "soon x", "5m /app"])
        expect((yield* command(`/at ${args}`)).text).toContain("Usage")
      expect((yield* command("/at 59s x")).text).toContain("a minute or more")
      expect((yield* command("/at 31d x")).text).toContain("over 30 days")
      expect((yield* command("/at yesterday 9am x")).text).toContain("has passed")
      for (let count = 0; count < 20; count++) yield* command("/at 24H x")
      expect((yield* command("/at 1m x")).text).toContain("20 runs are scheduled")
    }),
  )
})

describe("an announced job", () => {
  it.scoped("runs during an outage, and its answer follows the announcement", () =>
    Effect.gen(function* () {
      let down = false
      let refused = 0
      const outage = Effect.suspend(() => new Unreachable({ message: `down ${++refused}` }))
      const { chat, agent, bridge } = yield* startTestBridge({
        transport: (real) => ({
          ...real,
          send: (...args) => Effect.suspend(() => (down ? outage : real.send(...args))),
        }),
      })
      yield* chat.waitFor(/ready/)
      down = true
      yield* Effect.gen(function* () {
        const target = yield* (yield* Router).here({ at: { chat: "1" }, chatKind: "private" })
        const job = { ...target, id: "one", prompt: { text: "go" } }
        yield* (yield* Scheduler).add({
          job,
          at: yield* Clock.currentTimeMillis,
          label: "go",
          announcement: "It is time",
        })
      }).pipe(bridge.use)
      yield* eventually(Effect.map(TestClock.adjust("1 second"), () => agent.turns.length > 0))
      down = false
      const finished = (messages: ReadonlyArray<{ text: string }>) => messages.some(({ text }) => FINAL.test(text))
      yield* eventually(Effect.zipRight(TestClock.adjust("8 seconds"), Effect.map(chat.messages, finished)))
      const texts = (yield* chat.messages).map(({ text }) => text)
      expect(texts.filter((text) => /^(It is time|done)/.test(text)).map((text) => text.slice(0, 4))).toEqual([
        "It i",
        "done",
      ])
    }),
  )
})
