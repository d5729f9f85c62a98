import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { dirname, join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Either, FastCheck as fc } from "effect"
import { type Edit, editConfig } from "../src/edit.ts"
import { loadConfig } from "../src/load.ts"
import { locateConfig } from "../src/locate.ts"
import { patchToml } from "../src/patch.ts"
import { parseToml, parseValue } from "../src/read.ts"
import { getValue, listConfig, showEntry } from "../src/show.ts"
import { leaves } from "../src/table.ts"
import { BOT, engines, PATH, sample, sampleNames, scratchFile, scratchFolder } from "./support.ts"

const read = (path: string) => readFileSync(path, "utf8")
const setting = (key: string, value: unknown): Edit => ({ set: [[key.split("."), value]] })
const set = (path: string, key: string, value: unknown) => editConfig(path, setting(key, value), { engines })
const unset = (path: string, key: string) => editConfig(path, { unset: [key.split(".")] }, { engines })

describe("finding and showing", () => {
  it("looks at the flag, the variable, untether's file, then takopi's", () => {
    const HOME = scratchFolder()
    const ours = join(HOME, ".untether/untether.toml")
    expect(locateConfig({ HOME })).toEqual({ path: ours, exists: false, given: false })
    for (const path of [join(HOME, ".takopi/takopi.toml"), ours]) {
      mkdirSync(dirname(path))
      writeFileSync(path, "")
      expect(locateConfig({ HOME })).toEqual({ path, exists: true, given: false })
    }
    const env = { HOME, UNTETHER_CONFIG_PATH: "~/a.toml" }
    expect(locateConfig(env)).toEqual({ path: join(HOME, "a.toml"), exists: false, given: true })
    expect(locateConfig(env, "/b.toml").path).toBe("/b.toml")
  })

  it.each(sampleNames)("lists %s as sorted TOML with no secret", (name) => {
    const lines = Either.getOrThrow(listConfig(scratchFile(sample(name))))
    expect(lines).toEqual(lines.toSorted())
    expect(lines.join("\n")).not.toContain("FAKE-")
    expect(leaves(Either.getOrThrow(parseToml(lines.join("\n"), PATH)))).toHaveLength(lines.length)
  })

  it.each([
    ["plugins.x.anything", "FAKE-1"],
    ["transports.slack.deep", [{ a: "FAKE-1" }]],
    ["triggers.crons", [{ fetch: { headers: { Any: "FAKE-1" }, url: "https://me:FAKE-1@a.invalid/b?c=FAKE-2" } }]],
    ["triggers.webhooks", [{ forward_url: "https://a.invalid/FAKE-1" }]],
    ["bot_tokn", "100000:FAKE-token"],
  ])("hides what may be a secret in %s", (key, value) => {
    expect(showEntry(key.split("."), value)).not.toContain("FAKE")
  })

  it("gets one value, or says what kind of thing is wrong", () => {
    const path = scratchFile(`a = [1, inf, "x", {}, 2020-01-01T00:00:00Z]\n${BOT}`)
    const get = (file: string, key: string) => Either.getOrElse(getValue(file, key), ({ kind }) => kind)
    expect(get(path, "a")).toBe('[1, inf, "x", {}, 2020-01-01T00:00:00.000Z]')
    expect(["b", "transports", "a..b"].map((key) => get(path, key))).toEqual(["no-key", "is-table", "bad-key"])
    const files = [scratchFile(), scratchFile("["), scratchFile(Buffer.from("\uFEFFa = 1", "utf16le")), scratchFolder()]
    expect(files.map((file) => get(file, "a"))).toEqual(["no-file", "malformed", "malformed", "unreadable"])
  })

  it("reads a typed value as TOML, else as a string", () => {
    const typed = ["-100", "true", "[1]", '"7"', "opus", "1:a", "1\nb = 2"]
    expect(typed.map(parseValue)).toEqual([-100, true, [1], "7", "opus", "1:a", "1\nb = 2"])
  })
})

describe("editing", () => {
  it.effect("changes only the value, through a link, and leaves the file private", () =>
    Effect.gen(function* () {
      const text = `\uFEFF# mine\n${BOT.replace("= 7", "= 7 # me")}\n# the end\n`.replaceAll("\n", "\r\n")
      const [target, link] = [scratchFile(text), scratchFile()]
      symlinkSync(target, link)
      yield* set(link, "transports.telegram.chat_id", 8)
      expect(read(target)).toBe(text.replace("= 7", "= 8"))
      expect([lstatSync(link).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o600])
      expect(readdirSync(dirname(target))).toEqual(["untether.toml"])
    }),
  )

  it.effect("builds a config from nothing, judging each value", () =>
    Effect.gen(function* () {
      const path = join(scratchFolder(), "new/untether.toml")
      expect((yield* Effect.flip(set(path, "default_engine", "nope"))).kind).toBe("invalid")
      expect(existsSync(path)).toBe(false)
      yield* set(path, "transports.telegram.chat_id", -5)
      yield* set(path, "projects.shop.path", "~/shop")
      yield* set(path, "default_engine", "pi")
      yield* set(path, "transports.telegram.bot_token", "1:a")
      yield* set(path, "transports.telegram.allowed_user_ids", [5])
      expect((yield* loadConfig(path, { engines })).config.default_engine).toBe("pi")
      expect(read(path)).toMatch(/^\[transports\.telegram\]\nchat_id = -5$/m)
      expect(read(path)).toMatch(/^\[projects\.shop\]\npath = "~\/shop"\n/m)
    }),
  )

  it.effect("adds a table under its own header, and replaces one whole", () =>
    Effect.gen(function* () {
      const before = `${BOT}\n[projects.a]\npath = "a"\n`
      const path = scratchFile(before)
      const key = ["projects", "my app"]
      yield* editConfig(path, { set: [[key, { path: "b", worktree_base: "main" }]] }, { engines })
      yield* editConfig(path, { unset: [key], set: [[key, { path: "c" }]] }, { engines })
      expect(read(path)).toBe(`${before}\n[projects."my app"]\npath = "c"\n`)
    }),
  )

  it.effect("mends a file with two faults one at a time", () =>
    Effect.gen(function* () {
      const path = scratchFile(`watch_config = 1\n${BOT}session_mode = 1\n`)
      yield* set(path, "watch_config", true)
      yield* unset(path, "transports.telegram.session_mode")
      expect(read(path)).toBe(`watch_config = true\n${BOT}`)
    }),
  )

  it.effect.each([
    [setting("transports.telegram.session_mode", "loud"), "invalid"],
    [setting("transports.telegram.chat_id", -5), "invalid"],
    [setting("pi.permissions", "all"), "invalid"],
    [setting("transports.telegram.chat_id.inner", 1), "bad-key"],
    [{ unset: [["transports", "telegram", "bot_token"]] }, "invalid"],
    [{ unset: [["footer"]] }, "no-key"],
  ] as const)("leaves the file untouched when it refuses (%#)", ([edit, kind]) =>
    Effect.gen(function* () {
      const path = scratchFile(BOT)
      expect((yield* Effect.flip(editConfig(path, edit, { engines }))).kind).toBe(kind)
      expect(read(path)).toBe(BOT)
    }),
  )

  it.effect("warns of a key that will do nothing", () =>
    Effect.gen(function* () {
      const path = scratchFile(`${BOT}[engines.pi]\nmodel = "a"\n`)
      expect((yield* set(path, "watch_confg", true)).warnings).toEqual([expect.stringContaining("`watch_config`?")])
      expect((yield* set(path, "pi.model", "b")).warnings).toEqual([
        expect.stringContaining("`engines.pi.model` is set"),
      ])
    }),
  )

  it.effect("removes a table that is left empty", () =>
    Effect.gen(function* () {
      const path = scratchFile(`${BOT}\n[engines.pi]\nmodel = "a"\n`)
      yield* unset(path, "engines.pi.model")
      expect(read(path)).toBe(BOT)
    }),
  )

  it.effect("replaces a file that is not TOML only when told to, and keeps a copy", () =>
    Effect.gen(function* () {
      const path = scratchFile("[broken")
      expect((yield* Effect.flip(set(path, "watch_config", true))).kind).toBe("malformed")
      yield* editConfig(path, setting("watch_config", true), { engines, replaceMalformed: true })
      expect([read(path), read(`${path}.bak`)]).toEqual(["watch_config = true\n", "[broken"])
    }),
  )

  it("can make any series of changes to any sample, and keeps its opening comment", () => {
    const keys = sampleNames.flatMap((name) =>
      leaves(Either.getOrThrow(parseToml(sample(name), PATH))).map(([key]) => key),
    )
    const value = fc.oneof(fc.boolean(), fc.integer(), fc.string(), fc.array(fc.integer()), fc.constant('a\n"b"\\'))
    const edit = fc
      .tuple(fc.constantFrom(...keys), fc.option(value))
      .map(([key, given]): Edit => (given === null ? { unset: [key] } : { set: [[key, given]] }))
    const start = fc.constantFrom("", ...sampleNames.map(sample))
    fc.assert(
      fc.property(start, fc.array(edit, { minLength: 1, maxLength: 5 }), (text, edits) => {
        const patch = (now: string, each: Edit) => Either.getOrThrowWith(patchToml(now, each, PATH), (error) => error)
        expect(edits.reduce(patch, `# mine\n\n${text}`)).toContain("# mine\n")
      }),
      { seed: 1, numRuns: 100 },
    )
  })
})
