import * as Prompt from "@effect/cli/Prompt"
import { problem } from "@untether/bridge"
import { type ConfigError, leaves, readTable } from "@untether/config"
import { isInstalled, makeRunner } from "@untether/core"
import { Effect, Either } from "effect"
import { AFTER_INSTALL, changeDesk } from "../desk.ts"
import { quit } from "../exit.ts"
import type { Installation } from "../installation.ts"
import { trySandbox } from "../sandbox.ts"
import { save } from "../save.ts"
import { print, Shell, warn } from "../shell.ts"
import { allowedUsers, askForToken, connectBot, savedToken } from "./bot.ts"
import { findChat } from "./pair.ts"

const confirm = (message: string, initial = true) => Prompt.confirm({ message, initial })

const goOnIf = (message: string, initial?: boolean) =>
  Effect.filterOrFail(confirm(message, initial), Boolean, () =>
    problem("Nothing was saved. Run `untether --onboard` to start again."),
  )

const chooseBot = Effect.fnUntraced(function* (found: Installation) {
  const saved = savedToken(found)
  let token = saved && (yield* confirm("Keep the bot token that is set?")) ? saved : undefined
  if (!token)
    yield* print("\nOpen https://t.me/BotFather, send /newbot and answer its questions. Paste the token here.")
  while (true) {
    const bot = yield* Effect.either(connectBot(found, token ?? (yield* askForToken)))
    if (Either.isRight(bot)) return yield* Effect.as(print(`Connected to @${bot.right.username}.`), bot.right)
    if (bot.left._tag !== "Problem" && bot.left._tag !== "Unreachable") return yield* bot.left
    yield* warn(bot.left.message)
    token = undefined
  }
})

const chooseMode = Prompt.select({
  message: "How will you use it?",
  choices: [
    { title: "assistant", description: "one ongoing chat; /new starts afresh", value: "assistant" },
    { title: "workspace", description: "a group with a topic for each project or branch", value: "workspace" },
    { title: "handoff", description: "each message is a new session, to resume in a terminal", value: "handoff" },
  ],
})

const chooseEngine = Effect.fnUntraced(function* ({ engines }: Installation) {
  const { env } = yield* Shell
  const installed = engines.filter((engine) => isInstalled(engine, env.PATH))
  const others = engines.filter((engine) => !installed.includes(engine) && engine.install && !engine.label)
  if (others.length > 0)
    yield* print(["\nNot installed:", ...others.map(({ title, install }) => `  ${title}: ${install}`), ""].join("\n"))
  if (installed.length === 0) return yield* Effect.as(goOnIf("No agent is installed yet. Go on anyway?"), undefined)
  const choices = installed.map(({ id, title, label }) => ({ title, description: label, value: id }))
  return yield* Prompt.select({ message: "Default engine", choices })
})

/** Gives the keys to set. Only the engine's own table is touched, since another engine may have no sandbox. */
const chooseLevel = Effect.fnUntraced(function* ({ engines, setting }: Installation, id: string | undefined) {
  const engine = engines.find((each) => each.id === id)
  const alreadyChosen = ["permissions", `${id}.permissions`, `${id}.permission_mode`, `engines.${id}.permissions`].some(
    setting,
  )
  if (!engine || alreadyChosen) return {}
  const state = yield* trySandbox(makeRunner(engine, { env: (yield* Shell).env }))
  if (state !== "works") return {}
  const sandboxed = yield* Prompt.select({
    message: "What may it do without asking?",
    choices: [
      { title: "sandbox (recommended)", description: "edit the project, and run commands in a sandbox", value: true },
      { title: "edits", description: "edit the project, and ask for the rest", value: false },
    ],
  })
  return sandboxed ? { [engine.id]: { permissions: "sandbox" } } : {}
})

const wantsDesk = Effect.fnUntraced(function* (found: Installation) {
  const absent = (yield* changeDesk(found, "status", "telegram")).filter(({ state }) => state === "absent")
  const names = absent.map(({ engine }) => engine).join(", ")
  return names !== "" && (yield* confirm(`Share your terminals with the phone? This adds a plugin to ${names}.`))
})

const installDesk = (found: Installation) =>
  Effect.matchEffect(changeDesk(found, "install", "telegram"), {
    onSuccess: () => print(AFTER_INSTALL),
    onFailure: ({ message }) => warn(message),
  })

/** Asks for a bot, a mode, a chat, an engine and its level, and writes nothing until the end. */
export const onboard = Effect.fnUntraced(function* (found: Installation) {
  if (found.exists) yield* goOnIf(`Update ${found.path}? Its other settings are kept.`)
  const { api, username, token } = yield* chooseBot(found)
  const { chat, sender, mode } = yield* Effect.provide(findChat(username, yield* chooseMode), api)
  const engine = yield* chooseEngine(found)
  const level = yield* chooseLevel(found, engine)
  const desk = yield* wantsDesk(found)
  yield* goOnIf(`Save to ${found.path}?`)

  const telegram = {
    bot_token: token,
    chat_id: Number(chat),
    allowed_user_ids: [...new Set([...allowedUsers(found), sender].map(Number))],
    session_mode: mode === "handoff" ? "stateless" : "chat",
    show_resume_line: mode === "handoff",
    topics: { enabled: mode === "workspace", scope: "auto" },
  }
  // A file that is not TOML is replaced, so that one is new too.
  const isNew = Either.isLeft(readTable(found.path))
  const set = leaves({
    ...(engine && { default_engine: engine }),
    ...(isNew && { watch_config: true }),
    transport: "telegram",
    transports: { telegram },
    ...level,
  })
  yield* save(found, { set }, true)
  if (desk) yield* installDesk(found)
  if (engine) return yield* print("Saved. To keep it running in the background, run `untether service install`.")
  yield* print("Saved. Install an agent, then run `untether config set default_engine <id>` and `untether`.")
  return yield* quit(0)
}, Effect.scoped)

/** The first run in a terminal. Gives the transport to use in place of the config's, if any. */
export const welcome = Effect.fnUntraced(function* (found: Installation) {
  const transport = yield* Prompt.select({
    message: "untether is not set up yet. Where shall we start?",
    choices: [
      { title: "Try it in a browser", description: "a chat on this machine, with no account", value: "local" },
      { title: "Connect a Telegram bot", description: "about two minutes", value: "telegram" },
    ],
  })
  return transport === "local" ? transport : yield* Effect.as(onboard(found), undefined)
})

export const mend = Effect.fnUntraced(function* (found: Installation, error: ConfigError) {
  yield* (yield* Shell).printError(`error: ${error.message}`)
  if (!(yield* confirm("Run the set-up wizard?", false))) return yield* quit(1)
  yield* onboard(found)
})
