import * as Command from "@effect/cli/Command"
import { problem } from "@untether/bridge"
import { Effect } from "effect"
import { configPath, leaf, option } from "../command.ts"
import { installation, noProject, projectNamed } from "../installation.ts"
import { save } from "../save.ts"
import { print, Shell } from "../shell.ts"
import { allowedUsers, askForToken, awaitMessage, connectBot, savedToken } from "../wizard/bot.ts"

const options = {
  token: option("token", "token", "A bot token, in place of the config's"),
  project: option("project", "alias", "Store the chat as this project's own"),
  configPath,
}

const run = Effect.fnUntraced(function* (given: Command.Command.ParseConfig<typeof options>) {
  const { interactive, printError } = yield* Shell
  const found = yield* installation(given.configPath)
  const project = given.project && projectNamed(found, given.project)
  if (given.project && !project) return yield* noProject(given.project)
  const token = given.token ?? savedToken(found) ?? (interactive ? yield* askForToken : undefined)
  if (!token) return yield* problem("No bot token is set. Give one with `--token`.")

  const { api, username } = yield* connectBot(found, token)
  const invite = printError(`Send @${username} a message in the chat. In a group, send /ping@${username}. Waiting…`)
  // A stranger's message must not decide what is stored.
  const allowed = project ? allowedUsers(found) : []
  const { at, sender } = yield* Effect.provide(
    awaitMessage(invite, ({ sender }) => allowed.length === 0 || allowed.includes(sender)),
    api,
  )
  yield* print(`chat_id = ${at.chat}\nuser_id = ${sender}`)
  if (!project) return
  yield* save(found, { set: [[["projects", project, "chat_id"], Number(at.chat)]] })
  yield* print(`Saved as the chat of the project \`${project}\`.`)
})

export const command = leaf(Command.make("chat-id", options, run), "Show the ids of a chat and its sender")
