import { existsSync, readFileSync } from "node:fs"
import { expect, it } from "@effect/vitest"
import { OWNER, TOKEN } from "@untether/testkit/telegram/index"
import { Effect } from "effect"
import { makeBotWorld, SAMPLE } from "./world.ts"

const STRANGER = { id: 666, is_bot: false, first_name: "Stranger" }
const inTerminal = (url: string) => ({ terminal: true, env: { UNTETHER__TRANSPORTS__TELEGRAM__API_BASE_URL: url } })

it.scopedLive("the wizard retries a token, pairs only with the code's sender, saves and starts the bridge", () =>
  Effect.gen(function* () {
    const { start, run, url, telegram, chat, config, program, says } = yield* makeBotWorld
    program("codex", "exit 1")
    const wizard = yield* start([], inTerminal(url))
    yield* wizard.answer(/not set up yet/, "↓\r")
    yield* wizard.answer(/Bot token/, "1:wrong\r")
    yield* wizard.answer(/refused that token[\s\S]*Bot token/, `${TOKEN}\r`)
    yield* wizard.answer(/How will you use it/, "\r")
    const [, code] = yield* wizard.sees(/█[\s\S]*t\.me\/fake_bot\?start=(\w+)/)
    yield* telegram.chat(STRANGER.id).send("/start guess", { from: STRANGER })
    yield* chat.send(`/start ${code}`)
    yield* wizard.answer(/Default engine/, "\r")
    yield* wizard.answer(/Share your terminals.*codex/, "y")
    yield* wizard.answer(/Save to/, "y")
    yield* wizard.sees(/joins once you restart/)
    expect((yield* run(["desk", "status"])).stdout).toMatch(/^codex: installed/)
    yield* says(/mode: assistant/)
    expect(config()).toMatch(/default_engine = "codex"[\s\S]*chat_id = 1001\nallowed_user_ids = \[ ?1001 ?\]/)
    expect(config()).toContain("watch_config = true")
    expect(wizard.seen.stdout + wizard.seen.stderr).not.toContain(TOKEN)
  }),
)

it.scopedLive("a workspace waits for the group's topics, and keeps the file's other settings", () =>
  Effect.gen(function* () {
    const { start, setUp, telegram, config } = yield* makeBotWorld
    setUp("allowed_user_ids = [7] # a friend")
    const wizard = yield* start(["--onboard"], { terminal: true })
    yield* wizard.answer(/Update /, "y")
    yield* wizard.answer(/Keep the bot token/, "y")
    yield* wizard.answer(/How will you use it/, "↓\r")
    yield* telegram.chat(-100).send(`/start@fake_bot ${(yield* wizard.sees(/startgroup=(\w+)/))[1]}`)
    yield* wizard.answer(/has no topics[\s\S]*What next/, "↓\r")
    const forum = telegram.chat(-200, { is_forum: true })
    yield* forum.send(`/start@fake_bot ${(yield* wizard.sees(/startgroup=(\w+)/))[1]}`)
    yield* wizard.answer(/Default engine/, "\r")
    yield* wizard.answer(/sandbox \(recommended\)/, "\r")
    yield* wizard.answer(/Save to/, "y")
    yield* telegram.until(() => forum.fromBot().find(({ text }) => text?.includes("mode: workspace")))
    expect(config()).toMatch(/chat_id = -200[\s\S]*\[ ?7, 1001 ?\] # a friend/)
    expect(config()).toContain(SAMPLE)
    expect(config()).not.toContain("watch_config")
    expect(config()).toMatch(/scripted[\s\S]*permissions = "sandbox"/)
  }),
)

it.scopedLive("an unparsable config is offered the wizard, and is kept as a copy", () =>
  Effect.gen(function* () {
    const { start, url, configure, configPath, config, telegram } = yield* makeBotWorld
    configure("[broken")
    const wizard = yield* start([], inTerminal(url))
    yield* wizard.answer(/not valid TOML[\s\S]*Run the set-up wizard/, "y")
    yield* wizard.answer(/Update /, "y")
    yield* wizard.answer(/Bot token/, `${TOKEN}\r`)
    yield* wizard.answer(/How will you use it/, "↓\r")
    yield* telegram.chat(-100).send(`${(yield* wizard.sees(/startgroup=(\w+)/))[1]}`)
    yield* wizard.answer(/What next/, "↓↓\r")
    yield* wizard.answer(/npm [\s\S]*No agent is installed/, "y")
    yield* wizard.answer(/Save to/, "y")
    expect((yield* wizard.ended).code).toBe(0)
    expect(config()).toContain("enabled = false")
    expect(config()).toContain("watch_config = true")
    expect(readFileSync(`${configPath}.bak`, "utf8")).toBe("[broken\n")
  }),
)

it.scopedLive("Ctrl-C exits 130 and declining exits 1, with nothing written", () =>
  Effect.gen(function* () {
    const { start, url, configPath, setUp } = yield* makeBotWorld
    const first = yield* start(["--transport", "telegram"], inTerminal(url))
    yield* Effect.zipRight(first.sees(/Bot token/), first.pressCtrlC)
    expect([(yield* first.ended).code, existsSync(configPath)]).toEqual([130, false])
    setUp()
    const second = yield* start(["--onboard"], { terminal: true })
    yield* second.answer(/Update /, "n")
    expect((yield* second.ended).code).toBe(1)
  }),
)

it.scopedLive("chat-id reports a new message, and leaves the backlog for the bridge", () =>
  Effect.gen(function* () {
    const { start, run, setUp, telegram, chat, config } = yield* makeBotWorld
    expect((yield* run(["chat-id"])).stderr).toContain("No bot token")
    setUp(`allowed_user_ids = [${OWNER.id}]`, "[projects.Shop]", 'path = "shop"')
    expect((yield* run(["chat-id", "--project", "nope"])).code).toBe(1)
    expect((yield* run(["chat-id", "--token", "1:wrong"])).stderr).toContain("refused that token")
    yield* chat.send("sent while it was down")
    const waiting = yield* start(["chat-id", "--project", "shop"])
    yield* waiting.sees(/Waiting/)
    yield* telegram.chat(STRANGER.id).send("me first", { from: STRANGER })
    yield* telegram.chat(-300).send("here")
    expect((yield* waiting.ended).stdout).toContain("chat_id = -300\nuser_id = 1001\n")
    expect(config()).toMatch(/projects\.Shop[\s\S]*chat_id = -300/)
    expect(yield* telegram.handle("getUpdates", {})).toHaveLength(3)
  }),
)
