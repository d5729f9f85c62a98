import type { Transport, TransportDown } from "@untether/chat"
import { Configuration, type Table, tableAt } from "@untether/config"
import type { Engine } from "@untether/core"
import { Effect, type Layer } from "effect"
import type { Answer, Call, Command, Handler, TapAnswer, TapCall } from "../intake/command.ts"
import type { Feature } from "./feature.ts"

interface WithSettings {
  /** The table `[plugins.<command name>]` as it now stands, unchecked. */
  readonly settings: Table
}

/** Any `Command` is one. Its handlers are given its settings besides. */
export interface PluginCommand extends Omit<Command, "onText" | "onTap"> {
  readonly onText?: (call: Call & WithSettings) => Handler<Answer>
  readonly onTap?: (tap: TapCall & WithSettings) => Handler<TapAnswer>
}

/** What `transport = "<id>"` chooses. */
export interface PluginTransport {
  readonly id: string
  /** Given the table `[transports.<id>]`, unchecked. */
  readonly layer: (settings: Table) => Layer.Layer<Transport, TransportDown>
}

/** The default export of a package or file that `plugins.enabled` names. */
export interface Plugin {
  readonly engines?: ReadonlyArray<Engine>
  readonly commands?: ReadonlyArray<PluginCommand>
  readonly features?: ReadonlyArray<Feature>
  readonly transports?: ReadonlyArray<PluginTransport>
}

export const withSettings = ({ onText, onTap, ...command }: PluginCommand): Command => {
  const given = <Args, A>(handler: (args: Args & WithSettings) => Handler<A>) =>
    Effect.fnUntraced(function* (args: Args) {
      const { plugins } = yield* (yield* Configuration).current
      return (yield* handler({ ...args, settings: tableAt(plugins.settings, command.name) })) ?? undefined
    })
  return { ...command, onText: onText && given<Call, Answer>(onText), onTap: onTap && given<TapCall, TapAnswer>(onTap) }
}
