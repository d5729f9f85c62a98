import type { EngineCommand } from "@untether/core"
import { Effect, FiberMap, PubSub, Schema, Stream } from "effect"
import { collection, NO_CHAT } from "../store/collection.ts"
import { type EngineRef, engineKey } from "../store/keys.ts"

const Listed = Schema.Array(Schema.Struct({ name: Schema.String, description: Schema.String }))

/** What a chat's menu can hold of a name such as `code-review`. */
export const menuName = (name: string) =>
  name
    .toLowerCase()
    .replace(/[^a-z0-9_]/g, "_")
    .slice(0, 32)

/** The slash commands and skills that each engine on each machine last listed. */
export class EngineCommands extends Effect.Service<EngineCommands>()("untether/EngineCommands", {
  scoped: Effect.gen(function* () {
    const records = yield* collection("engine-commands", Listed)
    const changed = yield* PubSub.sliding<void>(1)
    const asking = yield* FiberMap.make<string>()
    const of = (engine: EngineRef) => Effect.map(records.get(NO_CHAT, engineKey(engine)), (listed) => listed ?? [])
    const names = (listed: ReadonlyArray<EngineCommand>) => listed.map(({ name }) => name).join()
    return {
      of,
      /** Whether `/name` is one of them, as a menu spells it. */
      has: (engine: EngineRef, name: string) =>
        Effect.map(of(engine), (listed) => listed.some((each) => menuName(each.name) === name)),
      changes: Stream.fromPubSub(changed),
      /** Asks in the background, as the next run may be waiting for this one to leave. */
      learn: (engine: EngineRef, ask: Effect.Effect<ReadonlyArray<EngineCommand>, unknown>) =>
        Effect.gen(function* () {
          const listed = yield* ask
          if (listed.length === 0 || names(listed) === names(yield* of(engine))) return
          yield* records.set(NO_CHAT, engineKey(engine), listed)
          yield* changed.publish()
        }).pipe(Effect.ignore, FiberMap.run(asking, engineKey(engine)), Effect.asVoid),
      /** Gives a command that was picked from the menu its real name back. */
      respell: Effect.fnUntraced(function* (engine: EngineRef, prompt: string) {
        const typed = /^\/(\w+)(?=\s|$)/.exec(prompt)?.[1]
        if (typed === undefined) return prompt
        const listed = yield* of(engine)
        const meant = listed.find(({ name }) => name === typed) ?? listed.find(({ name }) => menuName(name) === typed)
        return meant ? `/${meant.name}${prompt.slice(typed.length + 1)}` : prompt
      }),
    }
  }),
}) {}
