import { mkdir, symlink, truncate, writeFile } from "node:fs/promises"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { privatePaths } from "@untether/config"
import { FINAL, makeRepository } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { makeGuard } from "../../worker/src/workspace/files/guard.ts"
import { doc, GROUP, photo, startWithFiles } from "./files-support.ts"

const withDoc = (name: string | undefined, text?: string) => ({ attachments: [doc(name, text)] })

describe("/file put", () => {
  it.scoped("numbers a name that is taken, unless forced in any spelling", () =>
    Effect.gen(function* () {
      const { told, read } = yield* startWithFiles()
      expect(yield* told('/file put "my docs/a.txt"', withDoc("x", "one"))).toBe("Saved in app:\n✓ my docs/a.txt (3 B)")
      expect(yield* told("/file put “my docs/”", withDoc("a.txt"))).toContain("my docs/a_1.txt")
      for (const args of ["--force /app %", "/app —force %", "% --force"]) {
        yield* told(`/file put ${args.replace("%", "'my docs/a.txt'")}`, withDoc("x", args))
        expect(yield* read("my docs/a.txt")).toBe(args)
      }
      expect(yield* told("/file PUT", withDoc(undefined))).toContain("incoming/upload.bin")
    }),
  )

  it.scoped("follows a branch directive", () =>
    Effect.gen(function* () {
      const { told, read, project } = yield* startWithFiles()
      yield* makeRepository(project)
      expect(yield* told("/file put @fix a.txt", withDoc("x"))).toContain("app @fix")
      expect(yield* read(".worktrees/fix/a.txt")).toBe("data")
    }),
  )

  it.scoped("saves the file that it replies to, whatever that one's caption says", () =>
    Effect.gen(function* () {
      const { chat, told, replyTo, read } = yield* startWithFiles({ auto_put: false })
      const sent = yield* chat.say("dir: elsewhere", withDoc("a.txt"))
      yield* replyTo(sent, /reply to it with \/file put/)
      expect(yield* read("incoming/a.txt")).toBeUndefined()
      expect(yield* told("/file put", { replyTo: sent.id })).toContain("incoming/a.txt")
    }),
  )

  it.scoped("answers an album once, and never lets its files replace each other", () =>
    Effect.gen(function* () {
      const { told, read } = yield* startWithFiles()
      const attachments = [doc("a.txt", "one"), doc("a.txt", "two"), doc(".env"), photo]
      expect(yield* told("/file put --force in", { attachments })).toMatch(
        /in\/a\.txt.*in\/a_1\.txt.*in\/photo\.jpg.*⚠️ in\/\.env is denied/s,
      )
      expect(yield* read("in/a.txt")).toBe("one")
    }),
  )
})

describe("/file get", () => {
  it.scoped("sends a picture unchanged, and a directory as an archive", () =>
    Effect.gen(function* () {
      const { command, write } = yield* startWithFiles()
      yield* write("art/a b.png", "pixels")
      expect(yield* command('/file get /app "art/a b.png"')).toMatchObject({
        text: "📎 a b.png (6 B)",
        files: [{ kind: "document", bytes: Buffer.from("pixels") }],
      })
      expect((yield* command("/file get art")).text).toMatch(/^📎 art\.zip \(\d{3} B\)/)
    }),
  )

  it.scoped("explains what it cannot do", () =>
    Effect.gen(function* () {
      const { told, write, project, sentNames } = yield* startWithFiles()
      yield* Effect.all([write("empty", ""), write("big"), write(".env")])
      yield* Effect.promise(() => truncate(join(project, "big"), 51 * 2 ** 20))
      const cases = {
        ...{ "get empty": "is empty", "get big": "limit of 50 MB", "get .env": "denied", "get no": "does not exist" },
        ...{ "get /etc/hosts": "not allowed", get: "Usage", "get a b": "Usage", "": "Usage", put: "no file to save" },
      }
      for (const [args, why] of Object.entries(cases)) expect(yield* told(`/file ${args}`)).toContain(why)
      expect(yield* told("/file put a b", withDoc("a"))).toContain("Usage")
      expect(yield* told("/file put", withDoc("a", "x".repeat(21 * 2 ** 20)))).toContain("limit of 20 MB")
      expect(yield* sentNames).toEqual([])
    }),
  )
})

describe("who may transfer", () => {
  it.scoped("is nobody while files are off, and the commands leave the menu", () =>
    Effect.gen(function* () {
      const { told, chat } = yield* startWithFiles({ enabled: false })
      for (const text of ["/file get a", "/browse", ""])
        expect(yield* told(text, withDoc("a"))).toContain("files.enabled = true")
      const menu = yield* chat.until(({ menu }) => menu.length > 0 && menu.map(({ name }) => name))
      expect(menu.filter((name) => /^(file|browse)$/.test(name))).toEqual([])
    }),
  )

  for (const [who, files, allowed, refused] of [
    ["a group's admin", {}, "1", "2"],
    ["those listed, and no admin besides", { allowed_user_ids: [2] }, "2", "1"],
  ] as const)
    it.scoped(`is ${who}`, () =>
      Effect.gen(function* () {
        const { told, read } = yield* startWithFiles(files, { chat: GROUP, memory: { admins: ["1"] } })
        for (const text of ["/file put", ""]) yield* told(text, { chat: "-5", sender: refused, ...withDoc("a") })
        expect(yield* read("incoming/a")).toBeUndefined()
        expect(yield* told("", { chat: "-5", sender: allowed, ...withDoc("a") })).toContain("Saved")
      }),
    )

  it.scoped("needs a project", () =>
    Effect.gen(function* () {
      const { told } = yield* startWithFiles(
        {},
        { chat: { ...GROUP, topics: { enabled: true } }, memory: { admins: ["1"] } },
      )
      expect(yield* told("/file get a", { chat: "-5", topic: "7" })).toContain("Files need a project")
    }),
  )
})

describe("the config's folder", () => {
  it.scoped("is shut in a project that holds it, with no deny rules at all", () =>
    Effect.gen(function* () {
      const config = (root: string) => ({ projects: { home: { path: root }, own: { path: join(root, "config") } } })
      const { told, command, root, folder, write } = yield* startWithFiles({ deny_globs: [] }, { config })
      yield* write("a.txt")
      yield* Effect.promise(() => symlink(folder, join(root, "link")))
      for (const verb of ["/file get", "/browse", "/file put"])
        for (const path of ["config/untether.db", "link/untether.db", "config/"])
          expect(yield* told(`${verb} /home ${path}`, withDoc("a"))).toContain("denied")
      expect(yield* told("/file get /own untether.db")).toContain("holds the bridge's config")
      const zip = Buffer.from((yield* command("/file get /home .")).files[0]?.bytes ?? [])
      expect([zip.includes("a.txt"), zip.includes("untether.db")]).toEqual([true, false])
    }),
  )

  it.scoped("is shut whatever its name, as is a config file linked into the project, but no namesake of either", () =>
    Effect.gen(function* () {
      const { project } = yield* startWithFiles()
      const name = '!a [b] (c|d) {e,f} +@$^"*?'
      const [folder, path] = [join(project, name), join(project, name, "untether.toml")]
      yield* Effect.promise(async () => {
        await Promise.all([mkdir(folder), writeFile(join(project, "bot.toml"), "")])
        await symlink("../bot.toml", path)
      })
      const { allows } = yield* makeGuard({ root: project, denyGlobs: [] }, privatePaths(path, {}))
      expect([`${name}/x`, `${name.toUpperCase()}/x`, "bot.toml"].filter(allows)).toEqual([])
      expect(["a.txt", "bot.toml.md", "src/bot.toml", `src/${name}/x`].every(allows)).toBe(true)
    }),
  )
})

describe("an attachment without /file", () => {
  it.scoped("is saved and not run in upload mode, as is a picture with no caption", () =>
    Effect.gen(function* () {
      const { told, agent } = yield* startWithFiles()
      expect(yield* told("read it", withDoc("a.txt"))).toMatch(/incoming\/a\.txt/)
      expect(yield* told("", { attachments: [photo] })).toBe("Saved in app:\n✓ incoming/photo.jpg (4 B)")
      expect(agent.turns).toEqual([])
    }),
  )

  it.scoped("runs its caption in prompt mode, if anything was saved", () =>
    Effect.gen(function* () {
      const { ask, told, agent, chat } = yield* startWithFiles({ auto_put_mode: "prompt" })
      expect(yield* told("read it", withDoc(".env"))).toContain("denied")
      yield* ask("/app read it", withDoc("a.txt"))
      yield* ask("compare", { attachments: [doc("b"), doc("c"), doc("d.pem")] })
      yield* chat.waitFor(/incoming\/c.*d\.pem is denied/s)
      expect(agent.turns.map(({ prompt }) => prompt.text)).toEqual([
        "read it\n\n[uploaded file: incoming/a.txt]",
        "compare\n\n[uploaded files]\n- incoming/b\n- incoming/c",
      ])
    }),
  )

  it.scoped("answers a question that it replies to, with or without a caption", () =>
    Effect.gen(function* () {
      const { chat, offers, replyTo } = yield* startWithFiles()
      const sent = yield* chat.say("[[ask: Which? | One]] [[ask: And? | Two]] [[results]]")
      yield* chat.say("this", { ...withDoc("a.txt"), replyTo: (yield* offers(/One/)).id })
      yield* chat.say("", { ...withDoc("b.txt"), replyTo: (yield* offers(/Two/)).id })
      expect((yield* replyTo(sent, FINAL)).text).toMatch(
        /this\s+\[uploaded file: incoming\/a\.txt\]; \[uploaded file: incoming\/b\.txt\]/,
      )
    }),
  )

  it.scoped("offers to run its caption, and is named to the agent in a reply without being saved again", () =>
    Effect.gen(function* () {
      const { chat, offers, replyTo, ask, agent } = yield* startWithFiles()
      const sent = yield* chat.say("sum this up", withDoc("a.txt"))
      yield* chat.tap(yield* offers(/Run the caption/), /Run/)
      yield* replyTo(sent, FINAL)
      yield* ask("now translate it", { replyTo: sent.id })
      const [first, second] = agent.turns.map(({ prompt }) => prompt.text)
      expect(first).toBe("sum this up\n\n[uploaded file: incoming/a.txt]")
      expect(second).toMatch(/^now translate it\n\n\[uploaded file: incoming\/a\.txt\]/)
    }),
  )

  for (const [enabled, text] of [
    [true, "look\n\n[uploaded files]\n- incoming/a.txt"],
    [false, "look"],
  ] as const)
    it.scoped(`leaves a captioned picture to the model, beside a document, with files ${enabled ? "on" : "off"}`, () =>
      Effect.gen(function* () {
        const { ask, agent, read } = yield* startWithFiles({ enabled })
        yield* ask("look", { attachments: [photo] })
        yield* ask("look", { attachments: [photo, doc("a.txt")] })
        expect(agent.turns.map(({ prompt }) => prompt)).toMatchObject([
          { text: "look", images: [{}] },
          { text, images: [{}] },
        ])
        expect(yield* read("incoming/photo.jpg")).toBeUndefined()
      }),
    )

  it.scoped("that was forwarded is material, and its caption directs nothing", () =>
    Effect.gen(function* () {
      const { ask, agent, chat, read } = yield* startWithFiles({ auto_put_mode: "prompt" })
      yield* chat.say("@other /file put x", { forwardedFrom: "a channel", ...withDoc("a.txt") })
      yield* chat.waitFor("Kept")
      yield* ask("sum up")
      expect(yield* read("incoming/a.txt")).toBe("data")
      expect(agent.turns.map(({ prompt }) => prompt.text)).toEqual([
        "sum up\n\n[Forwarded from a channel]\n> @other /file put x\n\n[uploaded file: incoming/a.txt]",
      ])
    }),
  )

  it.scoped("that is a bare picture is kept for the next prompt when it may not be saved", () =>
    Effect.gen(function* () {
      const { told } = yield* startWithFiles({ auto_put: false })
      expect(yield* told("", { attachments: [photo] })).toContain("Kept")
    }),
  )
})
