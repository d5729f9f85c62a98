import { randomUUID } from "node:crypto"
import { readdir, writeFile } from "node:fs/promises"
import { connect } from "node:net"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { type Agent, BRIDGE, makeStage, runToEnd } from "@untether/testkit/live/index"
import { OWNER } from "@untether/testkit/telegram/index"
import { Clock, Effect, Fiber, Record, Schema } from "effect"
import { bundled } from "../programs/paths.ts"
import type { Timing } from "../report.ts"

export const HEAP_CAP_MB = 256
export const HEAP_CAP = `--max-old-space-size=${HEAP_CAP_MB}`

/** Enough that pings at this pace never meet a flood limit. */
const PINGERS = 40
const PING_EVERY = "100 millis"
const FLOOD_WINDOW_MS = 3200
const SETTLE_MS = 300

const replayed: Agent = {
  id: "claude",
  files: () => ({ "bin/claude": '#!/bin/sh\nexec "$UNTETHER_REPLAY_NODE" "$UNTETHER_REPLAY_SCRIPT" "$@"\n' }),
  env: () => ({ UNTETHER_REPLAY_NODE: process.execPath, UNTETHER_REPLAY_SCRIPT: bundled("claude") }),
  oneShot: () => [],
}

const { Number: figure } = Schema
const Vitals = Schema.Struct({
  ...{ cpuMs: figure, wakeUps: figure, descriptors: figure },
  ...{ peakMb: figure, rssMb: figure, heapMb: figure },
})

/** The sum over the processes that have the probe in them and still live: the bridge and its worker. */
const probeAll = Effect.fnUntraced(function* (home: string, request: "look" | "collect") {
  const sockets = (yield* Effect.promise(() => readdir(home))).filter((name) => name.endsWith(".sock"))
  const replies = yield* Effect.allSuccesses(
    sockets.map((name) =>
      Effect.tryPromise(() => {
        const socket = connect(join(home, name))
        socket.write(request)
        return text(socket)
      }),
    ),
  )
  const all = yield* Schema.decode(Schema.Array(Schema.parseJson(Vitals)))(replies)
  return Record.map(Vitals.fields, (_, name) => all.reduce((sum, each) => sum + each[name], 0))
}, Effect.timeout("1 minute"))

/** A stage that needs no agent, whose bridge and worker have capped heaps and the probe in them. */
export const makeScaleStage = Effect.fnUntraced(function* (guests = PINGERS) {
  const nodeArguments = [HEAP_CAP, "--expose-gc", `--import=${bundled("probe")}`]
  const stage = yield* makeStage({ agent: replayed, guests, nodeArguments, patience: "2 minutes" })
  const vitals = probeAll(stage.home, "look")

  /** Waits until the owner's chat has room for three writes, so that pacing is no part of what is timed. */
  const rest = Effect.flatMap(Clock.currentTimeMillis, (now) => {
    const writes = stage.telegram.calls.filter(
      ({ method, params }) => /^(send|edit)/.test(method) && Number(params.chat_id) === OWNER.id,
    )
    return Effect.sleep(Math.max(SETTLE_MS, (writes.at(-2)?.at ?? 0) + FLOOD_WINDOW_MS - now))
  })

  /** Times a step until the `at` of what it gives, which is usually a message, while the guests send `/ping`. */
  const timedNow = Effect.fnUntraced(function* <A extends { readonly at: number }, E, R>(
    step: Effect.Effect<A, E, R>,
    alone?: number,
  ) {
    const pings: Array<Fiber.Fiber<number, Error>> = []
    const pingEach = Effect.forEach(stage.guests, (guest) => {
      const ping = Effect.zipWith(Clock.currentTimeMillis, guest.command("/ping"), (sentAt, { at }) => at - sentAt)
      return Effect.delay(
        Effect.map(Effect.forkDaemon(ping), (fiber) => pings.push(fiber)),
        PING_EVERY,
      )
    })
    const since = yield* Clock.currentTimeMillis
    const result = yield* Effect.raceFirst(step, Effect.forever(pingEach))
    const waits = yield* Fiber.joinAll(pings)
    const ping = waits.length > 0 ? Math.max(...waits) : undefined
    const timing: Timing = { ms: result.at - since, alone, ping, peakMb: (yield* vitals).peakMb }
    return { ...timing, result }
  })

  return {
    ...{ ...stage, rest, timedNow, vitals },
    timed: <A extends { readonly at: number }, E, R>(step: Effect.Effect<A, E, R>, alone?: number) =>
      Effect.zipRight(rest, timedNow(step, alone)),
    vitalsAfterCollecting: probeAll(stage.home, "collect"),
    /** Sends a command, and waits for a message like this. */
    expect: (command: string, pattern: RegExp) =>
      Effect.flatMap(stage.owner.send(command), (sent) => stage.owner.sees(pattern, sent)),
    /** Taps a button, and waits for that message or a later one to be like this. */
    tapFor: (message: Parameters<typeof stage.owner.tap>[0], label: RegExp, pattern: RegExp) =>
      Effect.zipRight(
        stage.owner.tap(message, label),
        stage.owner.sees(pattern, { ...message, message_id: message.message_id - 1 }),
      ),
    untether: (...args: ReadonlyArray<string>) => runToEnd(process.execPath, [BRIDGE, ...args], stage.place),
    /** Writes a file outside the project, and gives its path. */
    save: (content: string | Uint8Array) =>
      Effect.promise(async () => {
        const path = join(stage.home, randomUUID())
        await writeFile(path, content)
        return path
      }),
    floodRefusals: () =>
      stage.telegram.calls.filter(({ error }) => error?._tag === "ApiError" && error.code === 429).length,
  }
})

/** When the replayed engine gave this answer. */
export const finishedAt = (answer: { readonly text: string }) => Number(/Finished at (\d+)/.exec(answer.text)?.[1])
