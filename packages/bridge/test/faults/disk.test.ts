import { existsSync, readdirSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { Configuration } from "@untether/config"
import { FINAL, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, Layer, Stream, TestClock } from "effect"
import { Delivery } from "../../src/delivery/delivery.ts"
import { Spool } from "../../src/delivery/spool.ts"
import { Database } from "../../src/store/database.ts"
import { History } from "../../src/store/history.ts"

const writable = (allowed: boolean) =>
  Effect.flatMap(Database, ({ sql, run }) => run(sql.unsafe(`PRAGMA query_only = ${allowed ? "OFF" : "ON"}`)))
const flushed = Effect.flatMap(Delivery, (delivery) => delivery.flushed)

describe("a run that was answered while nothing could be stored has one outcome", () => {
  const answered = Effect.gen(function* () {
    const world = yield* startTestBridge()
    const { chat, replyTo, bridge, agent, start, ask, folder } = world
    const sent = yield* chat.say("[[sleep: 1000]] [[say: alpha]]")
    yield* Effect.zipRight(replyTo(sent, /^starting/), agent.prompted(1))
    yield* bridge.use(writable(false))
    yield* TestClock.adjust("1 second")
    yield* Effect.zipRight(replyTo(sent, FINAL), bridge.use(flushed))

    /** Gives the number of runs in the history. */
    const restart = Effect.gen(function* () {
      yield* bridge.crash
      const again = yield* start
      const totals = yield* again.use(Effect.flatMap(History, (history) => history.totalsSince("")))
      yield* ask("beta")
      const replies = (yield* chat.messages).filter(({ replyTo }) => replyTo === sent.id)
      expect(replies.map(({ text }) => text.split(" ")[0])).toEqual(["done"])
      expect(readdirSync(folder).filter((name) => name.includes("answered"))).toEqual([])
      return totals[0]?.runs ?? 0
    })
    return { bridge, restart }
  })

  it.scoped("and is recorded once there is room", () =>
    Effect.gen(function* () {
      const { bridge, restart } = yield* answered
      yield* bridge.use(writable(true))
      yield* TestClock.adjust("1 second")
      expect(yield* restart).toBe(1)
    }),
  )

  it.scoped("and is recorded by a stop that comes straight after there is room", () =>
    Effect.gen(function* () {
      const { bridge, restart } = yield* answered
      yield* Effect.all([bridge.use(writable(true)), bridge.stop, bridge.ended])
      expect(yield* restart).toBe(1)
    }),
  )

  it.scoped("though the bridge is killed before there is room", () =>
    Effect.gen(function* () {
      expect(yield* (yield* answered).restart).toBe(0)
    }),
  )
})

it.scoped("a message that arrived while that could not be stored is not sent again after a restart", () =>
  Effect.gen(function* () {
    const gate = yield* Effect.makeLatch(true)
    const { chat, bridge, start, command } = yield* startTestBridge({
      transport: (real) => ({ ...real, send: (...args) => gate.whenOpen(real.send(...args)) }),
    })
    yield* gate.close
    yield* bridge.use(Effect.flatMap(Delivery, (delivery) => delivery.say({ chat: "1" }, "Once")))
    yield* bridge.use(Effect.all([writable(false), gate.open, flushed, writable(true)]))
    yield* TestClock.adjust("1 second")
    yield* Effect.all([bridge.crash, start, command("/ping")])
    expect((yield* chat.messages).filter(({ text }) => text === "Once")).toHaveLength(1)
  }),
)

it.scoped("two configs in one folder keep their outgoing files apart", () =>
  Effect.gen(function* () {
    const { bridge, folder } = yield* startTestBridge()
    const own = yield* bridge.use(Spool)
    const second = { ...(yield* bridge.use(Configuration)), path: join(folder, "second.toml") }
    const layer = Layer.provide(Layer.fresh(Spool.Default), Layer.succeed(Configuration, second))
    const other = yield* bridge.use(Effect.provide(Spool, layer))
    const [ours, theirs] = yield* Effect.forEach([own, other], (spool) => spool.bytes("a.txt", Stream.empty))
    yield* own.keepOnly([])
    expect([ours, theirs].map((file) => existsSync(file?.path ?? ""))).toEqual([false, true])
  }),
)
