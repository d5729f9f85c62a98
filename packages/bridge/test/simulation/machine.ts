import { cpSync, mkdirSync } from "node:fs"
import { join } from "node:path"
import { startBot } from "@untether/bot"
import { Transport } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Links, Machine } from "@untether/machine"
import { layerTransport } from "@untether/telegram"
import { BotApi } from "@untether/telegram/bot-api"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { BOT, type FakeTelegram, OWNER } from "@untether/testkit/telegram/index"
import { lastingMachine, scratchFolder } from "@untether/testkit/test-bridge"
import { linksTo, makeTestMachine } from "@untether/testkit/test-machines"
import { Context, Deferred, Effect, Fiber, Layer, Record, Schema, Stream } from "effect"
import type { Command } from "../../src/intake/command.ts"
import { Setup } from "../../src/setup.ts"
import { collection } from "../../src/store/collection.ts"
import { Database } from "../../src/store/database.ts"

/** Where the worker that runs the prompts is. */
export type Where = "in the bridge" | "beside the bridge" | "on another machine"

export const GROUP = -1000000000001

/** So that an answer of several messages fits a prompt too short to be taken for a part of a paste. */
const shortMessages = Layer.effect(
  Transport,
  Effect.map(Transport, (transport) => ({ ...transport, limits: { ...transport.limits, length: 1200 } })),
)

const hasWorkLeft = ({ sql, rows }: Database["Type"]) =>
  rows(
    Schema.Unknown,
    sql`SELECT 1 FROM jobs UNION SELECT 1 FROM deliveries UNION SELECT 1 FROM inbox WHERE incoming IS NOT NULL
      UNION SELECT 1 FROM records WHERE collection IN ('stale-messages', 'asked')`,
  ).pipe(Effect.map((found) => found.length > 0))

/** The link to the worker, which carries no call of a dead bridge. */
const cutOffWhen = <Worker extends Machine["Type"]>(isDead: () => boolean, worker: Worker) =>
  Record.map(worker as Machine["Type"], (method, name) => {
    if (typeof method !== "function") return method
    const call = method as (payload: unknown) => Effect.Effect<unknown>
    if (["Events", "Watch", "WatchDesk"].includes(name))
      return (payload: unknown) => Stream.suspend(() => (isDead() ? Stream.never : call(payload)))
    return (payload: unknown) => Effect.suspend(() => (isDead() ? Effect.never : call(payload)))
  }) as Worker

/** A command whose effect would show if it were lost or repeated. */
const count: Command = {
  name: "count",
  onText: Effect.fnUntraced(function* ({ once, args }) {
    const counts = yield* collection("counts", Schema.Number)
    const counted = Effect.map(counts.get("", ""), (now) => now ?? 0)
    if (args === "show") return `counted ${yield* counted}`
    // Read inside the step, since chats are handled side by side.
    yield* once(Effect.flatMap(counted, (now) => counts.set("", "", now + 1)))
  }),
}

/**
 * A machine that keeps the bridge running. A kill is instant, as `kill -9` is: the next bridge gets the disk as it
 * stood at that moment, and nothing that the old one does afterwards reaches Telegram or the engine. A worker in the
 * bridge dies with it, as in the library, and any other outlives it.
 */
export const makeMachine = Effect.fnUntraced(function* (telegram: FakeTelegram, where: Where) {
  const outlives = where !== "in the bridge"
  const root = yield* scratchFolder
  const clock = yield* Effect.clock
  const agent = scriptedEngine()
  const engines = [agent.engine]
  const chat = {
    bot_token: "1:token",
    chat_id: GROUP,
    allowed_user_ids: [OWNER.id],
    session_mode: "chat",
    topics: { enabled: true },
  }
  const table = {
    default_engine: "scripted",
    ...(where === "on another machine"
      ? { machines: { far: { ssh: "far" } }, projects: { app: { path: "~", machine: "far" } } }
      : { projects: { app: { path: root } } }),
    transports: { telegram: chat },
    watchdog: { prespawn_ram_block_mb: 0 },
  }
  const far = where === "on another machine" ? yield* makeTestMachine({ home: root, engines, env: {} }) : undefined
  const worker = where === "beside the bridge" ? yield* lastingMachine({ engines, env: {} }) : undefined
  const starts: Array<number> = []
  let kill = () => {}
  let idle = Effect.succeed(false)
  let trap: { after: number; readonly landed: boolean } | undefined

  const life = Effect.gen(function* () {
    const folder = join(root, String(starts.length))
    const next = join(root, String(starts.push(clock.unsafeCurrentTimeMillis())))
    const killed = yield* Deferred.make<void>()
    let turnsAtDeath: number | undefined
    const die = () => {
      if (turnsAtDeath !== undefined) return
      turnsAtDeath = agent.turns.length
      idle = Effect.succeed(false)
      cpSync(folder, next, { recursive: true, filter: (path) => !path.endsWith("-shm") })
      Deferred.unsafeDone(killed, Effect.void)
    }
    const call: BotApi["Type"]["call"] = (method, params) =>
      Effect.suspend(() => {
        const sprung = trap && trap.after-- === 0 ? trap : undefined
        if (sprung && !sprung.landed) die()
        if (turnsAtDeath !== undefined) return Effect.never
        return sprung
          ? Effect.zipRight(
              Effect.exit(telegram.handle(method, params)),
              Effect.zipRight(Effect.sync(die), Effect.never),
            )
          : telegram.handle(method, params)
      })
    const outside = yield* Layer.build(
      Layer.mergeAll(
        Layer.provide(
          Layer.provide(shortMessages, layerTransport()),
          Layer.succeed(BotApi, { botId: String(BOT.id), call, file: () => Effect.never }),
        ),
        Layer.succeed(Setup, { version: "0", engines, directory: root, env: {}, finalNotify: true }),
        worker
          ? Layer.succeed(
              Machine,
              cutOffWhen(() => turnsAtDeath !== undefined, worker),
            )
          : Layer.empty,
        far
          ? Layer.succeed(Links, linksTo({ far: cutOffWhen(() => turnsAtDeath !== undefined, far.remote) }))
          : Layer.empty,
        Configuration.fromTable(table, { engines, folder }),
      ),
    )
    mkdirSync(folder, { recursive: true })
    kill = die
    const serving = Effect.gen(function* () {
      const { ended, services } = yield* Effect.provide(startBot({ commands: [count] }), outside)
      const database = Context.get(services, Database)
      if (turnsAtDeath === undefined) idle = Effect.negate(hasWorkLeft(database))
      yield* ended
      idle = Effect.succeed(false)
    })
    yield* Effect.raceFirst(Effect.scoped(serving), Deferred.await(killed))
    die()
    if (!outlives) agent.turns.length = turnsAtDeath ?? 0
  }).pipe(Effect.scoped)

  const supervisor = yield* Effect.forkScoped(Effect.forever(life))
  return {
    agent,
    starts,
    far,
    /** Whether the bridge is up, and its store holds nothing that is still to be done. */
    idle: Effect.suspend(() => idle),
    kill: Effect.sync(() => kill()),
    killAtCall: (at: typeof trap) => {
      trap = at && { ...at }
    },
    /** Fails if the bridge ever does. */
    failure: Fiber.join(supervisor),
  }
})
