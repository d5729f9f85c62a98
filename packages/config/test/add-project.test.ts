import {
  appendFileSync,
  chmodSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs"
import { dirname, join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Context, Effect, Fiber, Layer, Stream } from "effect"
import { Configuration } from "../src/configuration.ts"
import { writePrivately } from "../src/edit.ts"
import { BOT, engines, sample, sampleNames, scratchFile, scratchFolder } from "./support.ts"

const BLOG = '/code/Tim\'s "blog" \\ é'

const open = Effect.fnUntraced(function* (path: string, env = {}) {
  const configuration = Context.get(yield* Layer.build(Configuration.fromFile(path, { engines, env })), Configuration)
  return { ...configuration, ...(yield* Effect.fromNullable(configuration.projects)) }
})

const LAYOUTS = [
  `# mixed ends, stray spaces  \r\n  \nwatch_config = false \t\n${BOT}`,
  ...sampleNames.map(sample),
  `\uFEFF# mine\n${BOT}[projects.shop] # the shop\npath = '/shop'`.replaceAll("\n", "\r\n"),
  `projects.shop.path = "/shop" # dotted\n${BOT}`,
]

it.scopedLive("a project is added after all that the file holds, and is in force at once", () =>
  Effect.forEach(LAYOUTS, (text) =>
    Effect.gen(function* () {
      const path = scratchFile(text)
      const { add, current } = yield* open(path)
      yield* add("zine", BLOG)
      expect(readFileSync(path, "utf8").startsWith(text.trimEnd())).toBe(true)
      expect((yield* current).projects.zine?.path).toBe(BLOG)
      expect((yield* (yield* open(path)).current).projects).toEqual((yield* current).projects)
    }),
  ),
)

it.scopedLive("a link stays one, the environment stays out of the file, and other edits still wait", () =>
  Effect.gen(function* () {
    const target = scratchFile('projects = { shop = { path = "/shop" } } # inline\n')
    const path = join(scratchFolder(), "untether.toml")
    symlinkSync(target, path)
    const env = {
      UNTETHER__BOT_TOKEN: "100000:FAKE-token",
      UNTETHER__CHAT_ID: "7",
      UNTETHER__PROJECTS__ENV__PATH: "/env",
    }
    const { add, current } = yield* open(path, env)
    appendFileSync(target, 'permissions = "full"\n')
    yield* Effect.all([add("a", "/a"), add("b", "/b")], { concurrency: 2 })
    expect(Object.keys((yield* current).projects)).toEqual(["shop", "env", "a", "b"])
    expect((yield* current).permissions).toBeUndefined()
    expect(lstatSync(path).isSymbolicLink()).toBe(true)
    expect(readFileSync(target, "utf8")).toMatch(/^(?!.*(FAKE|env)).*"\/a".*"\/b".*# inline\npermissions = "full"/s)
  }),
)

it.scopedLive("a watched file reports the project once, as requested", () =>
  Effect.gen(function* () {
    const path = scratchFile(`watch_config = true\n${BOT}`)
    const { add, changes } = yield* open(path)
    const seen = yield* Effect.fork(Stream.runCollect(Stream.take(changes, 2)))
    yield* Effect.yieldNow()
    yield* add("blog", "/blog")
    appendFileSync(path, "[progress]\nmax_actions = 2\n")
    expect([...(yield* Fiber.join(seen))]).toMatchObject([
      { applied: ["projects.blog.path"], requested: true },
      { applied: ["progress.max_actions"] },
    ])
  }),
)

it.scopedLive.each<readonly [string, (path: string) => void]>([
  ["read-only", (path) => chmodSync(path, 0o400)],
  ["not valid TOML", (path) => appendFileSync(path, "[half")],
  ["bot_token", (path) => writeFileSync(path, "")],
  ["There is no config", (path) => rmSync(path)],
  ["has a project `blog` already", (path) => appendFileSync(path, '[projects.Blog]\npath = "/theirs"\n')],
])("a file that has changed is left as it is: %s", ([words, change]) =>
  Effect.gen(function* () {
    const path = scratchFile(BOT)
    const { add, check, current } = yield* open(path)
    change(path)
    const read = () => existsSync(path) && readFileSync(path, "utf8")
    const before = read()
    for (const attempt of [check("blog"), add("blog", "/blog")])
      expect((yield* Effect.flip(attempt)).message).toContain(words)
    expect([read(), (yield* current).projects.blog]).toEqual([before, undefined])
  }),
)

it.live("a save that comes between the read and the write is kept", () =>
  Effect.gen(function* () {
    const path = scratchFile("theirs")
    expect((yield* Effect.flip(writePrivately(path, async () => "ours", "as read"))).message).toContain(
      "edited just now",
    )
    expect([readFileSync(path, "utf8"), readdirSync(dirname(path))]).toEqual(["theirs", ["untether.toml"]])
  }),
)
