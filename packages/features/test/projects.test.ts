import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { EngineCommands } from "@untether/bridge/api"
import { makeRepository, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Deferred, Effect, Either } from "effect"
import { hasCredential, parseSource } from "../src/projects/source.ts"

const configFile = (root: string) => `# Mine.
transport = "local"
default_engine = "scripted"
default_project = "app"
clone_dir = "${root}/clones/"
watchdog.prespawn_ram_block_mb = 0

[transports.local]
chat_id = "-5"
allowed_user_ids = [1, 2]

[projects.app] # the first
path = "${root}/app"
`

const start = (options?: TestBridgeOptions) => startTestBridge({ configFile, memory: { admins: ["1"] }, ...options })

it.scoped("a folder is added however a phone types its path, and works at once and after a restart", () =>
  Effect.gen(function* () {
    const world = yield* start()
    const { command, ask, chat, root, agent, configPath } = world
    const blog = yield* makeRepository(join(root, "Tim's blog"))
    const typings = [blog, `“${blog.replace("'", "’")}”`, blog.replace(/[' ]/g, "\\$&"), `"${blog}/"`]
    for (const typed of typings) expect((yield* command(`/projects Add /Blog ${typed}`)).text).toContain("✓ blog")
    expect(readFileSync(configPath, "utf8")).toBe(`${configFile(root)}\n[projects.blog]\npath = "${blog}"\n`)

    yield* ask("/blog hello")
    expect(agent.turns.at(-1)?.cwd).toBe(blog)
    yield* chat.until(({ menu }) => menu.some(({ name }) => name === "blog"))
    expect((yield* chat.messages).filter(({ text }) => text.includes("config changed"))).toEqual([])
    yield* world.bridge.crash
    yield* world.start
    expect((yield* command("/projects")).text).toContain(`✓ /app ${root}/app\n• /blog ${blog}`)
  }),
)

it.scoped("a taken or unusable alias, a bad folder and a member who is no admin change nothing", () =>
  Effect.gen(function* () {
    const { command, chat, root, bridge, configPath, folder } = yield* start()
    const blog = yield* makeRepository(join(root, "blog"))
    yield* (yield* bridge.use(EngineCommands)).learn(
      { engine: "scripted" },
      Effect.succeed([{ name: "code-review", description: "" }]),
    )
    yield* chat.until(({ menu }) => menu.some(({ name }) => name === "code_review"))
    const refused = {
      ...{ [`add status ${blog}`]: "a command already", [`add git ${blog}`]: "a command already" },
      ...{ [`add scripted ${blog}`]: "an engine", [`add code_review ${blog}`]: "a command of scripted" },
      ...{ [`add APP ${blog}`]: "the project in", [`add my-blog ${blog}`]: "such as my_blog" },
      ...{ [`add own ${folder}`]: "private files", [`add blog ${root}/absent`]: "no folder", "add blog": "Usage" },
      ...{ "add blog git@host:blog": "has to be cloned", "remove app": "Usage", clone: "Usage" },
      ...{ "clone ext::true": "not a repository's address", [`clone ${root}/app`]: "Put it after the address" },
    }
    for (const [args, words] of Object.entries(refused))
      expect((yield* command(`/projects ${args}`)).text).toContain(words)
    for (const args of [`add blog ${blog}`, `clone ${blog}`])
      expect((yield* command(`/projects ${args}`, { chat: "-5", sender: "2" })).text).toContain("only its admins")
    expect(readFileSync(configPath, "utf8")).toBe(configFile(root))
  }),
)

it.scoped("settings that come from code are listed, and cannot be added to", () =>
  Effect.gen(function* () {
    const { command, project } = yield* startTestBridge()
    expect((yield* command("/projects")).text).toBe(`Projects\n✓ /app ${project}`)
    for (const args of ["add blog /blog", "clone /blog"])
      expect((yield* command(`/projects ${args}`)).text).toContain("do not come from a config file")
  }),
)

it.scoped("a clone can be cancelled, even before its machine has begun it", () =>
  Effect.gen(function* () {
    const cancelled = yield* Deferred.make<void>()
    const { command, chat, root } = yield* start({
      machine: (machine) => ({
        ...machine,
        Clone: (request) => Effect.zipRight(cancelled, machine.Clone(request)),
        CancelClone: (request) => Effect.zipLeft(machine.CancelClone(request), Deferred.succeed(cancelled, undefined)),
      }),
    })
    yield* command(`/projects clone ${yield* makeRepository(join(root, "blog"))}`)
    expect((yield* command("/status")).text).toContain("Cloning blog…")
    yield* chat.say("/cancel")
    yield* chat.waitFor(/blog was not added.*cancelled/s)
    expect(existsSync(join(root, "clones"))).toBe(false)
  }),
)

it.scoped("a clone holds up nothing, and is finished and reported after a crash", () =>
  Effect.gen(function* () {
    const allowed = yield* Deferred.make<void>()
    const world = yield* start({
      outlives: true,
      machine: (machine) => ({ ...machine, Clone: (request) => Effect.zipRight(allowed, machine.Clone(request)) }),
    })
    const { command, ask, chat, root, agent } = world
    const source = yield* makeRepository(join(root, "My-Blog.git"))
    expect((yield* command(`/projects clone ${source}`)).text).toContain(`into ${root}/clones/My-Blog.`)
    expect((yield* command(`/projects clone ${source}`)).text).toContain("being cloned already")
    expect((yield* command("/projects")).text).toContain("my_blog is being cloned")
    yield* world.bridge.crash
    yield* Deferred.succeed(allowed, undefined)
    yield* world.start
    yield* chat.waitFor(/✓ my_blog is a project/)
    yield* ask("/my_blog hello")
    expect(existsSync(join(agent.turns[0]?.cwd ?? "", "README.md"))).toBe(true)

    yield* command(`/projects clone ${root}/absent other`)
    yield* chat.waitFor(/other was not added.*does not exist/s)
    expect((yield* command("/projects")).text).not.toMatch(/other|being cloned/)
  }),
)

it.scoped("a login in the address reaches the machine, and stays in neither the chat nor the config", () =>
  Effect.gen(function* () {
    const logins: Array<unknown> = []
    const { chat, configPath } = yield* start({
      outlives: true,
      machine: (machine) => ({
        ...machine,
        Clone: ({ login, destination }) =>
          Effect.sync(() => logins.push(login)).pipe(Effect.as({ path: destination, existed: false })),
      }),
    })
    yield* chat.say("/projects clone https://me:hunter%402@example.com/me/blog.git")
    yield* chat.waitFor(/✓ blog.*login in its address was not kept/s)
    const messages = yield* chat.until(({ messages }) => messages.every(({ fromBot }) => fromBot) && messages)
    expect(logins).toEqual([{ username: "me", password: "hunter@2" }])
    expect(JSON.stringify(messages) + readFileSync(configPath, "utf8")).not.toContain("hunter")
  }),
)

it("an address is read without its login or query, and never as an option or a program", () => {
  const read = (typed: string) => Either.getOrUndefined(parseSource(typed))
  const sources = {
    "https://token@example.com/me/blog.git?private_token=x#readme": "https://example.com/me/blog.git",
    "example.com/me/blog/": "https://example.com/me/blog/",
    "me:secret@example.com/me/blog": "https://example.com/me/blog",
    "ssh://git:secret@example.com:2222/blog": "ssh://git@example.com:2222/blog",
    "git@example.com:me/blog.git": "git@example.com:me/blog.git",
    "file:///my%20code/blog/.git": "/my code/blog/.git",
  }
  for (const [typed, source] of Object.entries(sources)) {
    expect(read(typed)).toMatchObject({ source, name: "blog" })
    expect([typed, hasCredential(typed)]).toEqual([typed, /token|secret/.test(typed)])
  }
  expect(["ssh://git@example.com:22/blog", "~/a:b@c"].filter(hasCredential)).toEqual([])
  const refused = [
    "-utouch",
    "--upload-pack=x",
    "ext::true",
    "fd::3",
    "ssh://-oProxyCommand=x/a",
    "ssh://-o@host/a",
    "-o@host:a",
  ]
  for (const typed of [...refused, "host:-u", "owl://host/a", "https://a%0Ab@host/a", "https://%zz@host/a", "blog"])
    expect([typed, read(typed)]).toEqual([typed, undefined])
})
