import { execFileSync } from "node:child_process"
import { existsSync, readdirSync } from "node:fs"
import { rm, symlink } from "node:fs/promises"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { Refused, type TransportError } from "@untether/chat"
import { Configuration } from "@untether/config"
import { FINAL, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Deferred, Effect, Schedule } from "effect"
import { Delivery } from "../../bridge/src/delivery/delivery.ts"
import { Extensions } from "../../bridge/src/runs/hooks/extensions.ts"
import { Runs } from "../../bridge/src/runs/runs.ts"
import { startWithFiles } from "./files-support.ts"

const BOX = ".untether-outbox"
const leave = (...names: ReadonlyArray<string>) => names.map((name) => `[[write: ${BOX}/${name} | data]]`).join(" ")
const SESSIONS = { chat: { session_mode: "chat" } }

const gone = (path: string) =>
  Effect.repeat(
    Effect.sync(() => existsSync(path)),
    { while: Boolean, schedule: Schedule.spaced("5 millis") },
  )

const beforeUpload = (first: (name: string) => Effect.Effect<void, TransportError>): TestBridgeOptions => ({
  ...SESSIONS,
  transport: (real) => ({
    ...real,
    send: (to, content, options) =>
      Effect.zipRight(options.file ? first(options.file.name) : Effect.void, real.send(to, content, options)),
  }),
})

describe("the outbox", () => {
  it.scopedLive("says nothing when the project's folder has gone", () =>
    Effect.gen(function* () {
      const { chat, bridge, command, offers, replyTo, project } = yield* startWithFiles()
      const sent = yield* chat.say("[[ask: Go on? | Yes]]")
      const card = yield* offers(/Yes/)
      yield* Effect.promise(() => rm(project, { recursive: true }))
      yield* chat.tap(card, "Yes")
      yield* replyTo(sent, FINAL)
      // A run stays listed until its outbox has been looked at.
      const runs = yield* bridge.use(Runs)
      yield* Effect.repeat(Effect.sleep("5 millis"), { until: () => runs.all().length === 0 })
      yield* command("/ping")
      expect((yield* chat.messages).filter(({ text }) => text.includes("outbox"))).toEqual([])
    }),
  )

  it.scopedLive("follows the answer in name order, with pictures as pictures, and then keeps only those", () =>
    Effect.gen(function* () {
      const { chat, ask, project } = yield* startWithFiles({ outbox_deliver_directories: "zip" })
      yield* ask(leave("b.PNG", "a.txt", "c/d.txt"))
      yield* gone(join(project, BOX, "c"))
      expect(readdirSync(join(project, BOX))).toEqual(["b.PNG"])
      const shown = (yield* chat.messages).filter(({ text, files }) => FINAL.test(text) || files.length > 0)
      expect(shown).toMatchObject([
        { files: [] },
        { text: "📎 a.txt (4 B)", files: [{ kind: "document" }] },
        { files: [{ name: "b.PNG", kind: "photo" }] },
        { files: [{ name: "c.zip" }] },
      ])
    }),
  )

  it.scopedLive("keeps a picture out of git, and out of later runs' files, limits and notices", () =>
    Effect.gen(function* () {
      const { chat, ask, project, received, sentNames } = yield* startWithFiles({ outbox_max_files: 1 })
      const git = (...args: Array<string>) => execFileSync("git", args, { cwd: project, encoding: "utf8" })
      git("init", "-q")
      yield* ask(leave("a.png"))
      yield* received("a.png")
      yield* ask("[[fail: other]]")
      yield* ask(leave("b.txt"))
      yield* received("b.txt")
      yield* Effect.promise(() => expect.poll(() => git("status", "--short"), { timeout: 20_000 }).not.toContain(BOX))
      yield* gone(join(project, BOX, "b.txt"))
      expect([yield* sentNames, readdirSync(join(project, BOX))]).toEqual([["a.png", "b.txt"], ["a.png"]])
      expect((yield* chat.messages).filter(({ text }) => text.includes("Not sent"))).toEqual([])
    }),
  )

  it.scopedLive("keeps and names what was not delivered", () =>
    Effect.gen(function* () {
      const refuse = (name: string) => (name === "a" ? new Refused({ reason: "other", message: "No." }) : Effect.void)
      const { chat, ask, read, project } = yield* startWithFiles({ outbox_max_files: 3 }, beforeUpload(refuse))
      const surplus = Array.from({ length: 20 }, (_, index) => `z${index}`)
      yield* ask(`${leave(".env", "a", "c", ...surplus)} [[write: ${BOX}/b]]`)
      const { text } = yield* chat.waitFor("Not sent")
      expect(text).toMatch(/b is empty.*\.env is denied.*past the limit of 3.*and 2 more/s)
      yield* gone(join(project, BOX, "c"))
      expect([yield* read(`${BOX}/a`), yield* read(`${BOX}/b`)]).toEqual(["data", ""])
    }),
  )

  it.scoped("sends nothing after a failed run, and says what stays", () =>
    Effect.gen(function* () {
      const { chat, ask, sentNames } = yield* startWithFiles()
      yield* ask(`${leave("a.txt", "b.pem")} [[fail: other]]`)
      expect((yield* chat.waitFor("Not sent")).text).toMatch(/b\.pem is denied.*a\.txt stays/s)
      expect(yield* sentNames).toEqual([])
    }),
  )

  it.scoped("is refused when it is a link", () =>
    Effect.gen(function* () {
      const { chat, ask, write, project } = yield* startWithFiles()
      yield* write("src/a.ts")
      yield* Effect.promise(() => symlink("src", join(project, BOX)))
      yield* ask("hello")
      expect((yield* chat.waitFor("Not sent")).text).toContain("not a link")
    }),
  )

  it.scoped("is neither mentioned nor read when it is off", () =>
    Effect.gen(function* () {
      for (const on of [true, false]) {
        const { ask, bridge, sentNames } = yield* startWithFiles({ outbox_enabled: on }, SESSIONS)
        yield* Effect.all([ask(leave("a")), ask("next")])
        expect(yield* sentNames).toEqual(on ? ["a"] : [])
        const briefed = Effect.gen(function* () {
          const config = yield* (yield* Configuration).current
          return (yield* Extensions).all.some(({ briefing }) => briefing?.(config)?.includes(BOX))
        })
        expect(yield* bridge.use(briefed)).toBe(on)
      }
    }),
  )

  it.scoped("lets the next run start during an upload, which arrives once after a crash", () =>
    Effect.gen(function* () {
      const open = yield* Deferred.make<void>()
      const world = yield* startWithFiles(
        {},
        beforeUpload(() => open),
      )
      yield* world.ask(leave("a"))
      yield* world.chat.say("[[hang]]")
      yield* Effect.promise(() => expect.poll(() => world.agent.turns.length, { timeout: 20_000 }).toBe(2))
      yield* world.bridge.crash
      yield* Deferred.succeed(open, undefined)
      const again = yield* world.start
      yield* Effect.all([world.ask("one"), world.ask("two")])
      yield* again.use(Effect.flatMap(Delivery, ({ flushed }) => flushed))
      expect(yield* world.sentNames).toEqual(["a"])
    }),
  )

  it.scoped("is sent after a crash that came just behind the answer", () =>
    Effect.gen(function* () {
      const { ask, bridge, start, received, sentNames } = yield* startWithFiles()
      // Stands for a crash: the answer is stored, and the outbox is never looked at.
      const own = (yield* bridge.use(Extensions)).all.find(({ prepare, afterRun }) => prepare && afterRun)
      Object.assign(own ?? {}, { afterRun: () => Effect.never })
      yield* ask(leave("a"))
      yield* bridge.crash
      expect(yield* sentNames).toEqual([])
      yield* start
      yield* received("a")
    }),
  )
})
