import { type Command, keepingTheirNames, listedCommands, readyAnywhere } from "@untether/bridge/api"
import { bold, lines, paragraphs, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Effect } from "effect"

export const help: Command = {
  name: "help",
  description: "What I can do",
  bare: true,
  onText: Effect.fnUntraced(function* ({ place, commands: all }) {
    const commands = yield* keepingTheirNames(all, { place })
    const config = yield* (yield* Configuration).current
    const engines = (yield* readyAnywhere).map(({ engine }) => `/${engine.id}`)
    const projects = Object.values(config.projects).map(({ alias }) => `/${alias}`)
    return paragraphs(
      "Send a task as a message, and reply to an answer to go on from it.",
      lines(
        bold("Start a message with"),
        `an engine: ${engines.join(" ")}`,
        projects.length > 0 && `a project: ${projects.join(" ")}`,
        projects.length > 0 && sentence("a branch, for its own worktree: `@fix/cart`"),
      ),
      lines(
        bold("Commands"),
        ...listedCommands(commands, config).map(({ name, description }) => `/${name} · ${description}`),
      ),
      sentence("Any other `/word` goes to the engine."),
    )
  }),
}

/** What Telegram sends when a person first opens the bot. */
export const start: Command = { name: "start", onText: help.onText }
