import { describe, expect, it } from "@effect/vitest"
import { Machine, Runs } from "@untether/bridge/api"
import type { Table } from "@untether/config"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import { capReached, type Loop } from "../src/loop/loop.ts"
import { eventually } from "./net/mock.ts"

/** Brackets are escaped, so that a script can sit inside the prompt of another. */
const sets = (wanted: object) =>
  `[[action: ${JSON.stringify({ kind: "schedule", name: "job", ...wanted })
    .replaceAll("[", "\\u005b")
    .replaceAll("]", "\\u005d")}]]`
const everyMinute = sets({ cron: "* * * * *", recurring: true, prompt: "check" })

const begin = Effect.fnUntraced(function* (loop: Table = {}) {
  const agent = scriptedEngine("looper", { capabilities: { schedules: true } })
  const config = { default_engine: "looper", loop: { enabled: true, ...loop } }
  const world = yield* startTestBridge({ engines: [agent.engine], config })
  let { bridge } = world
  const idle = Effect.suspend(() => bridge.use(Effect.map(Runs, (queue) => queue.all().length === 0)))
  const closed = Effect.flatMap(Machine, (live) =>
    Effect.zipRight(
      live.CloseIdle({}),
      Effect.map(live.Health(), ({ sessions }) => sessions),
    ),
  )
  /** Waits until this many turns have been taken, and ends their process. */
  const settle = Effect.fnUntraced(function* (turns: number) {
    yield* eventually(() => agent.turns.length >= turns)
    yield* eventually(idle)
    yield* eventually(Effect.map(bridge.use(closed), (size) => size === 0))
  })
  const noneLive = Effect.flatMap(Machine, (live) => Effect.map(live.Health(), ({ sessions }) => sessions === 0))
  const processesGone = Effect.suspend(() => Effect.zipWith(bridge.use(noneLive), idle, (none, done) => none && done))
  const restart = Effect.gen(function* () {
    yield* bridge.crash
    bridge = yield* world.start
  })
  return {
    ...world,
    agent,
    settle,
    processesGone,
    restart,
    prompts: () => agent.turns.slice(1).map(({ prompt }) => prompt.text),
  }
})

describe("loop mode", () => {
  it.scoped("leaves a live process to fire its own, then resumes the session across a restart, up to the cap", () =>
    Effect.gen(function* () {
      const { ask, command, chat, agent, processesGone, restart, prompts } = yield* begin({ max_iterations: 2 })
      yield* ask(everyMinute)
      yield* TestClock.adjust("1 minute")
      expect((yield* command("/status")).text).toBe("Scheduled\n• 🔁 check · in 1m 00s")
      yield* restart
      for (const turns of [2, 3]) {
        yield* TestClock.adjust("1 minute")
        yield* eventually(() => agent.turns.length === turns)
        yield* eventually(processesGone)
      }
      yield* TestClock.adjust("1 minute")
      yield* chat.waitFor("A loop has ended: it has run 2 times")
      expect(prompts()).toEqual(["check", "check"])
      expect(new Set(agent.turns.map(({ sessionId }) => sessionId)).size).toBe(1)
    }),
  )

  it.scoped("counts a chain of wake-ups as one loop, and keeps them the least interval apart", () =>
    Effect.gen(function* () {
      const { ask, command, chat, settle } = yield* begin({ max_iterations: 1, min_interval_seconds: 120 })
      yield* ask(sets({ delaySeconds: 5, prompt: sets({ name: "other", delaySeconds: 5 }) }))
      yield* settle(1)
      expect((yield* command("/status")).text).toContain("in 2m 00s")
      yield* TestClock.adjust("2 minutes")
      yield* settle(2)
      yield* TestClock.adjust("2 minutes")
      yield* chat.waitFor("it has run 1 time")
    }),
  )

  it.scoped("fires a wake-up that the session's later process knows nothing of", () =>
    Effect.gen(function* () {
      const { ask, settle, prompts } = yield* begin()
      yield* ask(sets({ delaySeconds: 60, prompt: "wake" }))
      yield* settle(1)
      yield* ask("meanwhile")
      yield* TestClock.adjust("1 minute")
      yield* settle(3)
      expect(prompts()).toEqual(["meanwhile", "wake"])
    }),
  )

  it.scoped("puts a wake-up off while the chat is busy", () =>
    Effect.gen(function* () {
      const { ask, command, chat, agent, settle, prompts } = yield* begin()
      yield* ask(sets({ delaySeconds: 60, prompt: "<<autonomous-loop-dynamic>>" }))
      yield* settle(1)
      yield* chat.say("/scripted [[bash: ls]]")
      const asking = yield* chat.waitFor("wants to run")
      yield* TestClock.adjust("1 minute")
      expect((yield* command("/status")).text).toContain("in 1m 00s")
      expect(agent.turns).toHaveLength(1)
      yield* chat.tap(asking, /Approve/)
      yield* settle(1)
      yield* TestClock.adjust("1 minute")
      yield* settle(2)
      expect(prompts()).toEqual(["Your scheduled wake-up is due. Carry on."])
    }),
  )

  it.scoped("ends with its Cancel button, /new or the agent's own word", () =>
    Effect.gen(function* () {
      const { ask, command, chat } = yield* begin()
      yield* ask(everyMinute)
      yield* chat.tap(yield* command("/cancel"), /^Cancel: 🔁/)
      yield* chat.waitFor("Cancelled: 🔁")
      expect((yield* command("/status")).text).toMatch(/^Nothing/)
      yield* ask(everyMinute)
      expect((yield* command("/new")).text).toContain("1 loop")
      yield* ask(`${everyMinute} ${sets({ cancelled: true })}`)
      expect((yield* command("/status")).text).toMatch(/^Nothing/)
    }),
  )

  it.scoped("tells the agent once to delete a cron that was cancelled, but not in front of a slash command", () =>
    Effect.gen(function* () {
      const { ask, command, chat, prompts } = yield* begin()
      yield* ask(everyMinute)
      yield* chat.tap(yield* command("/cancel"), /^Cancel: 🔁/)
      yield* chat.waitFor("Cancelled: 🔁")
      for (const prompt of ["/looper /tidy", "one", "two"]) yield* ask(prompt)
      expect(prompts()).toEqual(["/tidy", expect.stringMatching(/delete them first: job\n\none$/), "two"])
    }),
  )

  it.scoped("says so when a loop ends because it was switched off", () =>
    Effect.gen(function* () {
      const { ask, command, chat } = yield* begin()
      yield* ask(everyMinute)
      yield* chat.tap(yield* command("/config"), /^Loop/)
      yield* chat.tap(yield* chat.waitFor(/^Loop/), /^off$/i)
      yield* chat.waitFor("off (chat)")
      yield* TestClock.adjust("1 minute")
      expect((yield* chat.waitFor("🔁 A loop")).text).toContain("loop mode is off")
    }),
  )

  it.scoped("keeps nothing unless it is switched on", () =>
    Effect.gen(function* () {
      const { ask, command } = yield* begin({ enabled: false })
      yield* ask(everyMinute)
      expect((yield* command("/status")).text).toMatch(/^Nothing/)
    }),
  )

  it("counts its hours from the first firing, and its days from its creation", () => {
    const caps = {
      enabled: true,
      max_iterations: 20,
      max_total_duration_hours: 4,
      expiry_days: 1,
      min_interval_seconds: 60,
    }
    const at = (hours: number, rest: Partial<Loop> = {}) =>
      capReached(caps, { createdAt: 0, firings: 0, ...rest }, hours * 3_600_000)
    expect(at(23)).toBeUndefined()
    expect(at(5, { firstFiredAt: 0 })).toContain("4 hours")
    expect(at(25)).toContain("1 day old")
  })
})
