import { spawn } from "node:child_process"
import { once } from "node:events"
import { readFileSync, writeFileSync } from "node:fs"
import { expect, it } from "@effect/vitest"
import { Cause, Effect, Scope } from "effect"
import { scratchFile } from "../../../config/test/support.ts"
import { holdLock } from "../../src/startup/lock.ts"

const TOKEN = "abc"
const FINGERPRINT = "ba7816bf8f"

const paths = () => {
  const config = scratchFile()
  return { config, lock: config.replace(/toml$/, "lock") }
}

/** A process that has printed something, and so is ready. */
const running = (command: string, ...args: Array<string>) =>
  Effect.acquireRelease(
    Effect.promise(async () => {
      const child = spawn(command, args)
      const exited = once(child, "exit")
      await once(child.stdout, "data")
      return {
        pid: child.pid,
        kill: Effect.andThen(
          Effect.sync(() => child.kill("SIGKILL")),
          () => exited,
        ).pipe(Effect.orDie),
      }
    }),
    ({ kill }) => kill,
  )
const idler = (...words: Array<string>) => running("sh", "-c", "echo ready; read line", ...words)

it.scopedLive("keeps a second bridge out until the first lets go, whatever it started", () =>
  Effect.gen(function* () {
    const { config, lock } = paths()
    const outer = yield* Effect.scope
    yield* Effect.gen(function* () {
      yield* holdLock(config, TOKEN)
      yield* Scope.extend(idler(), outer)
      const { message } = yield* Effect.flip(Effect.scoped(holdLock(config, undefined)))
      expect(message).toContain(lock)
      expect(message).toContain(`pid ${process.pid}`)
      expect(JSON.parse(readFileSync(lock, "utf8"))).toEqual({ pid: process.pid, token_fingerprint: FINGERPRINT })
    }).pipe(Effect.scoped)
    expect(readFileSync(lock, "utf8")).toBe("")
    yield* holdLock(config, TOKEN)
  }),
)

it.scopedLive.runIf(process.platform === "linux")("sees another program's flock, until that is killed", () =>
  Effect.gen(function* () {
    const { config, lock } = paths()
    const holder = yield* running("sh", "-c", 'exec 9>"$0"; flock 9; echo ready; read line', lock)
    expect((yield* Effect.flip(Effect.scoped(holdLock(config, TOKEN)))).pid).toBeUndefined()
    yield* holder.kill
    yield* holdLock(config, TOKEN)
  }),
)

it.scopedLive("gives way to a live takopi with the same token, and to no other leftover", () =>
  Effect.gen(function* () {
    const { config, lock } = paths()
    const takopi = yield* idler("python3", "/bin/takopi")
    const startsAfter = (pid: number | undefined, token_fingerprint: string) => {
      writeFileSync(lock, JSON.stringify({ pid, token_fingerprint }))
      return Effect.isSuccess(Effect.scoped(holdLock(config, TOKEN)))
    }
    expect(yield* startsAfter(takopi.pid, FINGERPRINT)).toBe(false)
    expect(readFileSync(lock, "utf8")).toContain(String(takopi.pid))
    expect(yield* startsAfter(takopi.pid, "0000000000")).toBe(true)
    expect(yield* startsAfter((yield* idler()).pid, FINGERPRINT)).toBe(true)
    expect(yield* startsAfter(undefined, FINGERPRINT)).toBe(true)
    yield* takopi.kill
    expect(yield* startsAfter(takopi.pid, FINGERPRINT)).toBe(true)
  }),
)

it.scopedLive("says so when the file cannot be made", () =>
  Effect.gen(function* () {
    const cause = yield* Effect.flip(Effect.sandbox(holdLock(`${scratchFile("")}/untether.toml`, TOKEN)))
    expect(Cause.pretty(cause)).toContain("untether.lock cannot be locked")
  }),
)
