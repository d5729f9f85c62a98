import { Effect } from "effect"
import type { Arrival } from "../routing/arrival.ts"
import { vocabularyOf } from "../routing/route.ts"
import { Router } from "../routing/router.ts"
import { resolveSettings } from "../settings/resolve.ts"
import { dottedName, isAddressed, isForAnotherBot, leadingCommand } from "./admit.ts"
import type { Command } from "./command.ts"
import { keepingTheirNames } from "./names.ts"

/** What can be told of a message from its first word and its place: the command in it, and whether it is for us. */
export const readMessage = Effect.fnUntraced(function* (
  { place, message }: Pick<Arrival, "place" | "message">,
  commands: ReadonlyArray<Command>,
) {
  const around = yield* (yield* Router).surroundings(place)
  const { botName, engines, aliases } = vocabularyOf(around)
  const directives = [...engines, ...aliases]
  const named = (name: string | undefined) =>
    keepingTheirNames(
      commands.filter((command) => command.name === name && command.onText),
      { place, replyTo: message.replyTo },
    ).pipe(Effect.map((kept) => kept.at(0)))

  const typed = message.forwardedFrom === undefined ? message.text : ""
  const leading = leadingCommand(typed, botName)
  const command = yield* named(leading?.name)
  const listening = resolveSettings(around, around.config.default_engine).listen.value === "all"
  const isHeard = listening || isAddressed(message, botName, directives)
  return {
    command,
    args: leading?.args ?? "",
    /** The command of `.new`. */
    dotted: yield* named(dottedName(typed)),
    leadsWithSlash: leading !== undefined,
    leadsWithDirective: directives.includes(leading?.name ?? ""),
    isForUs: command !== undefined || (isHeard && !isForAnotherBot(typed, botName)),
    /** Every name that a `/word` of ours can have. */
    names: [...commands.flatMap(({ name, onText }) => (onText ? [name] : [])), ...directives],
    aliases,
    inManagedTopic: around.topic !== undefined,
  }
})
