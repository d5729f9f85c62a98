import { renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs"
import { describe, expect, it } from "@effect/vitest"
import { yieldToIo } from "@untether/core/clock"
import { Effect, Either, Layer, Stream } from "effect"
import { secretsOf } from "../src/config.ts"
import { Configuration } from "../src/configuration.ts"
import { firstLoad, reload } from "../src/reload.ts"
import { BOT, engines, PATH, scratchFile } from "./support.ts"

const WATCHED = `watch_config = true\n${BOT}`
const showing = (count: number) => `${WATCHED}[progress]\nmax_actions = ${count}\n`

const edited = (from: string, ...texts: ReadonlyArray<string>) => {
  const first = Either.getOrThrow(firstLoad(from, PATH, { engines }))
  return texts.reduce<Either.Either.Right<ReturnType<typeof reload>>>(
    ({ after }, text) => Either.getOrThrow(reload(text, PATH, { engines }, { started: first.config, before: after })),
    { after: first },
  )
}

describe("an edit", () => {
  it("applies what it can, and holds back what needs a restart", () => {
    const text = `${WATCHED.replace("FAKE", "NEW").replace("= 7", "= 8")}show_resume_line = false\n[triggers]\nenabled = true`
    const { after, change } = edited(WATCHED, text)
    expect(change).toMatchObject({
      applied: ["transports.telegram.show_resume_line"],
      awaitingRestart: expect.arrayContaining([
        "transports.telegram.bot_token",
        "transports.telegram.chat_id",
        "triggers.enabled",
      ]),
    })
    expect(after.config.chat).toMatchObject({ chat_id: "7", allowed_user_ids: ["7"], show_resume_line: false })
    expect([secretsOf(after.config), after.config.triggers.enabled]).toEqual([["100000:FAKE-token"], false])
  })

  it("switches triggers off at once", () => {
    expect(edited(`${WATCHED}[triggers]\nenabled = true`, WATCHED).change).toMatchObject({
      applied: ["triggers.enabled"],
    })
  })

  it("says that plugins wait for a restart, though their settings do not", () => {
    const { change } = edited(WATCHED, `${WATCHED}[plugins]\nenabled = ["./a.mjs"]\na.greeting = "hi"`)
    expect(change).toMatchObject({ applied: ["plugins.a.greeting"], awaitingRestart: ["plugins.enabled"] })
  })

  it("warns of a webhook with no auth that a public server will not serve", () => {
    const hook = '[[triggers.webhooks]]\nid = "a"\npath = "/a"\nauth = "none"\nprompt_template = "go"'
    const serving = (host: string) => `${WATCHED}[triggers.server]\nhost = "${host}"\n${hook}`
    expect(edited(serving("::1")).after.warnings).toEqual([])
    expect(edited(serving("::1"), serving("0.0.0.0")).change).toMatchObject({
      warnings: [expect.stringContaining("`triggers.webhooks.0.auth` is `none` on a server beyond loopback")],
    })
  })

  it("notices a new secret", () => {
    const keyed = (key: string) => `${WATCHED}voice_transcription_api_key = "${key}"`
    expect(edited(keyed("a"), keyed("b")).change).toMatchObject({
      applied: ["transports.telegram.voice_transcription_api_key"],
    })
  })

  it("keeps the running transport's settings when another is chosen", () => {
    const { after, change } = edited(`${WATCHED}allowed_user_ids = [3]`, 'watch_config = true\ntransport = "local"')
    expect(change).toMatchObject({ applied: [], awaitingRestart: ["transport"] })
    expect(after.config.chat.allowed_user_ids).toEqual(["3"])
  })

  it("is no news when only a comment changes, and is not read once watching is off", () => {
    const pending = `${WATCHED}session_mode = "chat"\nstray = 1\n`
    expect(edited(WATCHED, pending, `${pending}# note`).change).toBeUndefined()
    expect(edited(WATCHED, BOT, `${BOT}[progress]\nmax_actions = 1`).after.config.progress.max_actions).toBe(5)
  })
})

const follow = Effect.fnUntraced(function* (path: string) {
  const configuration = yield* Effect.provide(
    Configuration,
    yield* Layer.build(Configuration.fromFile(path, { engines })),
  )
  const changes = yield* Stream.toQueueOfElements(configuration.changes)
  // The queue subscribes in a fiber of its own, and a save that came first would go unheard.
  yield* yieldToIo
  const next = Effect.flatten(changes.take)
  const shown = Effect.map(configuration.current, ({ progress }) => progress.max_actions)
  return { configuration, next, shownNext: Effect.zipRight(next, shown), shown }
})

const saveByRename = (path: string, text: string) => {
  writeFileSync(`${path}.new`, text)
  renameSync(`${path}.new`, path)
}

describe("a watched file", () => {
  it.scopedLive("is followed through saves by rename, in place and in parts", () =>
    Effect.gen(function* () {
      const path = scratchFile(WATCHED)
      const { shownNext } = yield* follow(path)
      saveByRename(path, showing(1))
      expect(yield* shownNext).toBe(1)
      saveByRename(path, showing(2))
      expect(yield* shownNext).toBe(2)
      rmSync(path)
      writeFileSync(path, showing(3).slice(0, 50))
      writeFileSync(path, showing(3))
      expect(yield* shownNext).toBe(3)
    }),
  )

  it.scopedLive("is followed through a link, also once that points elsewhere", () =>
    Effect.gen(function* () {
      const [first, second, link] = [scratchFile(WATCHED), scratchFile(showing(2)), scratchFile()]
      symlinkSync(first, link)
      const { shownNext } = yield* follow(link)
      saveByRename(first, showing(1))
      expect(yield* shownNext).toBe(1)
      rmSync(link)
      symlinkSync(second, link)
      expect(yield* shownNext).toBe(2)
      writeFileSync(second, showing(3))
      expect(yield* shownNext).toBe(3)
    }),
  )

  it.scopedLive("keeps its settings while it is broken", () =>
    Effect.gen(function* () {
      const path = scratchFile(showing(1))
      const { configuration, next, shown, shownNext } = yield* follow(path)
      writeFileSync(path, showing(99))
      expect(yield* next).toMatchObject({ _tag: "Rejected", message: expect.stringContaining("max_actions") })
      expect(yield* shown).toBe(1)
      writeFileSync(path, `${showing(2)}stray = 1`)
      expect(yield* shownNext).toBe(2)
      expect(yield* configuration.warnings).toEqual([expect.stringContaining("progress.stray")])
    }),
  )
})

it.effect("a table in code makes a configuration", () =>
  Effect.gen(function* () {
    const { folder, current } = yield* Configuration
    expect([folder, (yield* current).projects.a?.path]).toEqual(["/srv/bot", "/srv/bot/a"])
  }).pipe(
    Effect.provide(
      Configuration.fromTable(
        { transport: "local", permissions: undefined, projects: { a: { path: "a", chat_id: undefined } } },
        { engines, folder: "/srv/bot" },
      ),
    ),
  ),
)
