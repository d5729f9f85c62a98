// Who has a `/name` that several claim. Messages, the menu and `/help` all go by this.

import type { Message } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Effect } from "effect"
import { EngineCommands } from "../machines/engine-commands.ts"
import { Engines } from "../machines/engines.ts"
import type { Place } from "../routing/place.ts"
import { engineOf } from "../routing/route.ts"
import { Router } from "../routing/router.ts"
import type { Command } from "./command.ts"

/** A command that yields is replaced, buttons and all, by a later one of its name, such as a plugin's. */
export const withoutReplaced = (commands: ReadonlyArray<Command>): ReadonlyArray<Command> =>
  commands.filter(
    ({ name, yields }, index) => !yields || commands.findLastIndex((each) => each.name === name) === index,
  )

const engineAt = Effect.fnUntraced(function* (place: Place, replyTo: Message["replyTo"]) {
  const route = yield* Effect.option((yield* Router).resolve(place, { text: "", replyTo }))
  return route._tag === "Some" ? engineOf(route.value) : undefined
})

/**
 * The commands that still have their names. A project or an engine takes a name from any of them, and the engine's own
 * command or skill takes it from one that yields. That engine is the one that a message would go to, else the default.
 */
export const keepingTheirNames = Effect.fnUntraced(function* (
  commands: ReadonlyArray<Command>,
  where?: { readonly place: Place; readonly replyTo?: Message["replyTo"] },
) {
  if (commands.length === 0) return commands
  const config = yield* (yield* Configuration).current
  const engines = yield* (yield* Engines).all
  const free = commands.filter(
    ({ name }) => !config.projects[name] && !engines.some(({ engine }) => engine.id === name),
  )
  if (!free.some(({ yields }) => yields)) return free
  const engine = (where && (yield* engineAt(where.place, where.replyTo))) ?? { engine: config.default_engine }
  const { has } = yield* EngineCommands
  return yield* Effect.filter(free, ({ name, yields }) =>
    yields ? Effect.negate(has(engine, name)) : Effect.succeed(true),
  )
})
