import { execFileSync } from "node:child_process"
import { rm, symlink } from "node:fs/promises"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import type { ChatMessage, MemoryChat } from "@untether/local/memory-chat"
import { makeRepository } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import { Delivery } from "../../bridge/src/delivery/delivery.ts"
import { GROUP, startWithFiles } from "./files-support.ts"

const labels = ({ buttons }: ChatMessage) => buttons.flat().map(({ label }) => label)

/** Taps, and gives the same message once it has changed. */
const follow = (chat: MemoryChat, message: ChatMessage, label: string) =>
  Effect.flatMap(Effect.zipLeft(chat.message(message.id), chat.tap(message, label)), (before) =>
    chat.waitFor(({ id, edits }) => id === message.id && edits > before.edits),
  )

describe("/browse", () => {
  it.scoped("pages, previews, sends and goes back up in one message, however long the path", () =>
    Effect.gen(function* () {
      const { chat, command, write, received } = yield* startWithFiles()
      const deep = "ü".repeat(100)
      for (let count = 1; count <= 22; count++) yield* write(`${deep}/f${count}`, "line\n".repeat(count + 10))
      const top = yield* command("/browse")
      expect(labels(top)).toHaveLength(1)
      const second = yield* follow(chat, yield* follow(chat, top, "📁"), "Next")
      expect(second.text).toContain("22 entries · showing 21–22")
      const preview = yield* follow(chat, second, "f22")
      expect(preview.text).toMatch(/(line\n){25}\nGet the file/)
      yield* chat.tap(preview, "Get file")
      yield* received("f22")
      const back = yield* follow(chat, preview, "Up")
      expect(back.text).toBe(second.text)
      const first = yield* follow(chat, back, "Previous")
      yield* chat.tap(first, "zip")
      yield* received(`${deep}.zip`)
      expect((yield* follow(chat, first, "Up")).text).toBe(top.text)
    }),
  )

  it.scoped("opens what an old button named, across a restart, until it lapses", () =>
    Effect.gen(function* () {
      const { chat, command, write, bridge, start } = yield* startWithFiles()
      yield* write("b.bin", Uint8Array.of(0, 1))
      const old = yield* command("/browse")
      yield* write("a.txt")
      yield* bridge.use(Effect.flatMap(Delivery, ({ flushed }) => flushed))
      yield* bridge.crash
      yield* start
      expect((yield* follow(chat, old, "b.bin")).text).toMatch(/b\.bin.*no preview/s)
      yield* TestClock.adjust("8 days")
      yield* chat.tap(old, "b.bin")
      yield* chat.waitFor("has lapsed")
    }),
  )

  it.scoped("lapses when its branch has come to mean another directory", () =>
    Effect.gen(function* () {
      const { chat, command, project } = yield* startWithFiles()
      yield* makeRepository(project)
      const old = yield* command("/browse @main")
      execFileSync("git", ["checkout", "-qb", "other"], { cwd: project })
      yield* chat.tap(old, "README")
      expect((yield* chat.waitFor(/lapsed|A project/)).text).toContain("lapsed")
    }),
  )

  it.scoped("checks the person and the path again at each tap", () =>
    Effect.gen(function* () {
      const options = { chat: GROUP, memory: { admins: ["1"] } }
      const { chat, command, told, write, project } = yield* startWithFiles({}, options)
      yield* Effect.all([write("a.txt"), write(".env", "secret"), write("b.pem")])
      expect(yield* told("/browse a b")).toContain("Usage")
      const top = yield* command("/browse", { chat: "-5" })
      expect(labels(top)).toEqual(["📄 a.txt · 4 B"])
      yield* chat.tap(top, "a.txt", "2")
      yield* chat.waitFor("only its admins")
      yield* Effect.promise(() => rm(join(project, "a.txt")).then(() => symlink(".env", join(project, "a.txt"))))
      yield* chat.tap(top, "a.txt")
      yield* chat.waitFor("denied")
      expect((yield* chat.message(top.id)).edits).toBe(0)
    }),
  )
})
