import { freemem } from "node:os"
import { describe, expect, it } from "@effect/vitest"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { type Clock, Duration, Effect, Fiber, TestClock } from "effect"
import { LIMITS } from "../../src/limits.ts"

/** A bridge whose first run waits on an approval. */
const busy = Effect.fnUntraced(function* (options?: TestBridgeOptions, directive = "") {
  const world = yield* startTestBridge(options)
  const first = yield* world.chat.say(`${directive} alpha [[bash: ls]]`)
  const request = yield* world.offers(/Approve/)
  return { ...world, first, release: world.chat.tap(request, /Approve/) }
})

describe("follow-ups", () => {
  it.scoped("wait in order, can be edited or cancelled, and run in the session that had no id yet", () =>
    Effect.gen(function* () {
      const { chat, replyTo, release, command } = yield* busy()
      const [second, third, fourth] = yield* Effect.forEach(["beta", "gamma", "delta [[history]]"] as const, (text) =>
        chat.say(text),
      )
      yield* chat.edit(second, "better")
      yield* command("/ping")
      yield* chat.tap(yield* replyTo(third, /^queued/), /cancel/)
      yield* replyTo(third, /^cancelled/)
      yield* release
      expect((yield* replyTo(fourth, FINAL)).text).toContain("history: alpha; better; delta")
    }),
  )

  it.scoped("go into the running turn with /steer, Steer now, or by default", () =>
    Effect.gen(function* () {
      const { chat, replyTo, command, agent } = yield* startTestBridge()
      const first = yield* chat.say("alpha [[hang]]")
      yield* agent.prompted(1)
      expect((yield* command("/steer one [[hang]]")).text).toContain("Added to the running turn")
      const queued = yield* chat.say("two [[hang]]")
      yield* chat.tap(yield* replyTo(queued, /^queued/), /Steer now/)
      yield* replyTo(queued, /Added to the running turn/)
      yield* command("/steer")
      yield* replyTo(yield* chat.say("/queue later"), /^queued/)
      yield* chat.say("three [[history]]")
      expect((yield* replyTo(first, FINAL)).text).toContain("history: alpha; one; two; three")
      yield* agent.prompted(5)
      expect(agent.turns[4]?.prompt.text).toBe("later")
    }),
  )

  it.scoped("queue, and say why, on an engine that cannot be steered", () =>
    Effect.gen(function* () {
      const { engine } = scriptedEngine("stiff", { capabilities: { steering: false } })
      const { command } = yield* busy({ engines: [engine] }, "/stiff")
      const queued = yield* command("/steer /stiff beta")
      expect(queued.text).toMatch(/^queued[\s\S]*cannot be steered/)
      expect(queued.buttons.flat().map(({ label }) => label)).toEqual(["cancel"])
    }),
  )

  it.scoped("in other sessions run side by side, up to the cap", () =>
    Effect.gen(function* () {
      const { chat, replyTo, release } = yield* busy({ config: { watchdog: { max_concurrent_engine_runs: 2 } } })
      yield* replyTo(yield* chat.say("[[hang]]", { topic: "5" }), /^starting/)
      const third = yield* chat.say("hello", { topic: "6" })
      yield* replyTo(third, /^queued[\s\S]*allows 2 at once/)
      yield* release
      yield* replyTo(third, /^done/)
    }),
  )

  it.scoped("are refused past the queue's limit", () =>
    Effect.gen(function* () {
      const { chat, command } = yield* busy()
      for (let n = 0; n < LIMITS.queuedInSession; n++) yield* chat.say(`prompt ${n}`)
      expect((yield* command("one more")).text).toContain("was not added")
    }),
  )

  it.scoped("wait, saying why, while memory is short", () =>
    Effect.gen(function* () {
      const { command } = yield* startTestBridge({ config: { watchdog: { prespawn_ram_block_mb: 65_536 } } })
      expect((yield* command("hello")).text).toMatch(
        freemem() < 2 ** 36 ? /^starting[\s\S]*memory/ : /^(starting|done)/,
      )
    }),
  )
})

describe("/cancel", () => {
  it.scoped("asks which when there are several, and takes a reply to either message of a run", () =>
    Effect.gen(function* () {
      const { chat, command, replyTo, first, ask } = yield* busy()
      const second = yield* chat.say("beta")
      const queued = yield* replyTo(second, /^queued/)
      expect((yield* command("/cancel")).text).toContain("2 runs")
      yield* chat.say("/cancel", { replyTo: queued.id })
      yield* replyTo(second, /^cancelled/)
      yield* chat.say("/cancel", { replyTo: first.id })
      yield* replyTo(first, /^cancelled/)
      expect((yield* command("/cancel", { replyTo: first.id })).text).toContain("ended already")
      expect((yield* ask("gamma [[history]]")).text).toContain("history: alpha; gamma")
    }),
  )

  it.scoped("closes an idle session, and then has nothing to stop", () =>
    Effect.gen(function* () {
      const { ask, command } = yield* startTestBridge()
      yield* ask("alpha")
      expect((yield* command("/cancel")).text).toContain("Closed 1 idle session")
      expect((yield* command("/cancel")).text).toContain("nothing to stop")
    }),
  )
})

describe("a restart", () => {
  it.scoped("after a crash reports the cut-off run, never repeats it, and runs the queue", () =>
    Effect.gen(function* () {
      const { chat, replyTo, first, bridge, start, agent, offers } = yield* busy()
      const second = yield* chat.say("beta [[history]]")
      yield* replyTo(second, /^queued/)
      yield* bridge.crash
      const third = yield* chat.say("gamma")
      yield* start
      const interrupted = yield* replyTo(first, /^interrupted/)
      expect((yield* replyTo(interrupted, /cut off/)).silent).toBe(false)
      expect((yield* replyTo(second, FINAL)).text).toContain("history: alpha; beta")
      yield* replyTo(third, FINAL)

      yield* chat.tap(interrupted, /Resume/)
      // The scripted agent acts on the words of the task that it is reminded of.
      yield* chat.tap(yield* offers(/Approve/), /Approve/)
      yield* replyTo(first, /^done/)
      expect(agent.turns.map(({ sessionId }) => sessionId)).toEqual(Array(4).fill("scripted-1"))
      expect(agent.turns.at(-1)?.prompt.text).toMatch(/^You were interrupted[\s\S]*earlier one that began: alpha/)
    }),
  )

  it.scoped("does not repeat the prompt to a run that is resumed with nothing in between", () =>
    Effect.gen(function* () {
      const { chat, replyTo, first, bridge, start, agent } = yield* busy()
      yield* bridge.crash
      yield* start
      yield* chat.tap(yield* replyTo(first, /^interrupted/), /Resume/)
      yield* replyTo(first, /^done/)
      expect(agent.turns.at(-1)?.prompt.text).toMatch(/^You were interrupted.*finish the task\.$/)
    }),
  )

  it.scoped("lets a run finish, keeps new prompts, and says when one is under way already", () =>
    Effect.gen(function* () {
      const { chat, command, replyTo, first, release, bridge, start } = yield* busy()
      const ending = yield* Effect.fork(bridge.ended)
      yield* command("/restart")
      yield* chat.waitFor("The bridge is restarting")
      expect((yield* command("/restart")).text).toContain("under way already")
      const kept = yield* chat.say("beta", { topic: "5" })
      yield* replyTo(kept, /^queued[\s\S]*Kept for when/)
      yield* release
      expect(yield* Fiber.join(ending)).toBe("restart")
      yield* replyTo(first, /^done/)
      yield* bridge.crash
      yield* start
      yield* replyTo(kept, /^done/)
    }),
  )

  it.scoped.each([
    ["2 minutes", {}],
    ["30 seconds", { drainAtStop: Duration.seconds(30) }],
  ] as const)("stops a run that outlasts a drain of %s, and offers to resume it", ([time, setup]) =>
    Effect.gen(function* () {
      const { chat, replyTo, first, bridge } = yield* busy({ setup })
      const ending = yield* Effect.fork(Effect.zipRight(bridge.stop, bridge.ended))
      yield* chat.waitFor("The bridge is stopping")
      yield* TestClock.adjust(time)
      expect(yield* Fiber.join(ending)).toBe("stop")
      expect((yield* replyTo(first, /^interrupted/)).buttons).toMatchObject([[{ label: "▶️ Resume" }]])
    }),
  )

  it.scoped("offers a prompt that waited over an hour, rather than running it", () =>
    Effect.gen(function* () {
      const { chat, ask, replyTo, bridge, start, agent } = yield* startTestBridge()
      yield* ask("alpha")
      yield* bridge.crash
      const old = yield* chat.say("beta")
      yield* TestClock.adjust("61 minutes")
      yield* start
      const offer = yield* replyTo(old, /has not been run/)
      expect(agent.turns).toHaveLength(1)
      yield* chat.tap(offer, /Run now/)
      yield* replyTo(old, /^done/)
    }),
  )
})

describe("a turn that the engine starts itself", () => {
  it.scoped("gets an answer of its own", () =>
    Effect.gen(function* () {
      const { chat, ask } = yield* startTestBridge()
      yield* ask("[[later: 5000 | The build has finished.]]")
      yield* TestClock.adjust("5 seconds")
      yield* chat.waitFor(/^done · scripted.*\n\nThe build has finished\./)
    }),
  )
})

describe("a setback", () => {
  it.scoped("of a cut-off turn is continued once, unasked", () =>
    Effect.gen(function* () {
      const { ask, agent } = yield* startTestBridge()
      expect((yield* ask('[[usage: {"costUsd":0.5} ]] [[fail: cut-off]]')).text).toMatch(/^done[\s\S]*💰 \$0\.50/)
      expect(agent.turns.at(-1)?.prompt.text).toBe("continue")
    }),
  )

  it.scoped("of a locked session becomes a choice", () =>
    Effect.gen(function* () {
      const { ask, chat, agent } = yield* startTestBridge()
      yield* ask("alpha")
      const locked = yield* ask("[[fail: session-locked]]")
      expect(locked.buttons.flat().map(({ label }) => label)).toEqual(["Try again", "Go on in a copy"])
      yield* chat.tap(locked, /copy/)
      yield* agent.prompted(3)
      expect(agent.turns[2]?.sessionId).not.toBe(agent.turns[0]?.sessionId)
    }),
  )
})

describe("silence", () => {
  const silent = Effect.fnUntraced(function* (watchdog: Record<string, unknown>) {
    const world = yield* startTestBridge({ config: { watchdog } })
    const sent = yield* world.chat.say("[[hang]]")
    yield* world.agent.prompted(1)
    return { ...world, sent }
  })

  it.scoped("draws a warning that notifies once, and in the end stops the run", () =>
    Effect.gen(function* () {
      const { chat, replyTo, sent } = yield* silent({ pre_result_silence_timeout: 600 })
      yield* TestClock.adjust("10 minutes")
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^error[\s\S]*10m 00s of silence/)
      const warnings = (yield* chat.messages).filter(({ text }) => /Nothing from scripted.*while thinking/.test(text))
      expect(warnings.map((each) => each.silent)).toEqual([false, true])
    }),
  )

  it.scoped.each([7_200_000, -7_200_000])("is not changed by a jump of the clock by %d ms, as in a suspend", (by) =>
    Effect.gen(function* () {
      const clock = yield* Effect.clock
      let jump = 0
      const now = () => clock.unsafeCurrentTimeMillis() + jump
      const jumpy: Clock.Clock = Object.create(clock, {
        currentTimeMillis: { value: Effect.sync(now) },
        unsafeCurrentTimeMillis: { value: now },
      })
      const { chat, replyTo, sent } = yield* Effect.withClock(silent({ pre_result_silence_timeout: 600 }), jumpy)
      yield* TestClock.adjust("1 minute")
      jump = by
      yield* TestClock.adjust("3 minutes")
      expect((yield* chat.messages).filter(({ text }) => /Nothing from|silence/.test(text))).toEqual([])
      yield* TestClock.adjust("6 minutes")
      expect((yield* replyTo(sent, FINAL)).text).toContain("10m 00s of silence")
    }),
  )

  it.scoped("stops it sooner with stall_auto_kill, when nothing is at work", () =>
    Effect.gen(function* () {
      const { replyTo, sent } = yield* silent({ stall_auto_kill: true, liveness_timeout: 60 })
      yield* TestClock.adjust("1 minute")
      expect((yield* replyTo(sent, FINAL)).text).toContain("1m 00s of silence")
    }),
  )
})
