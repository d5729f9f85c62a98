import { dirname, join, resolve } from "node:path"
import { Context, Effect, Layer, PubSub, Ref, Stream } from "effect"
import { openForProject, type ProjectWriter, writeProject } from "./add-project.ts"
import type { Config } from "./config.ts"
import type { ConfigError } from "./config-error.ts"
import { type LoadOptions, loadTable } from "./load.ts"
import { readText } from "./read.ts"
import { ConfigChange, firstLoad, reload } from "./reload.ts"
import type { Table } from "./table.ts"
import { followFile } from "./watch.ts"

export { ConfigChange }

export class Configuration extends Context.Tag("untether/Configuration")<
  Configuration,
  {
    readonly path: string
    /** Where the state and the lock are kept. */
    readonly folder: string
    readonly current: Effect.Effect<Config>
    readonly warnings: Effect.Effect<ReadonlyArray<string>>
    /** From the moment of subscribing. `current` already holds a change when it arrives here. */
    readonly changes: Stream.Stream<ConfigChange>
    /** Absent where the settings come from no file. */
    readonly projects?: ProjectWriter | undefined
  }
>() {
  /** Fixed settings, written in code with the file's keys. State is kept in `folder`. */
  static fromTable(
    table: Table,
    options: LoadOptions & { readonly folder: string },
  ): Layer.Layer<Configuration, ConfigError> {
    const folder = resolve(options.folder)
    const path = join(folder, "untether.toml")
    const service = Effect.map(
      Effect.suspend(() => loadTable(table, path, options)),
      ({ config, warnings }) => ({
        path,
        folder,
        current: Effect.succeed(config),
        warnings: Effect.succeed(warnings),
        changes: Stream.never,
      }),
    )
    return Layer.effect(Configuration, service)
  }

  /** The file's settings, which follow its edits if it sets `watch_config`. */
  static fromFile(path: string, options: LoadOptions): Layer.Layer<Configuration, ConfigError> {
    return Layer.scoped(Configuration, fileService(resolve(path), options))
  }
}

const fileService = Effect.fnUntraced(function* (path: string, options: LoadOptions) {
  const firstText = yield* readText(path)
  const first = yield* firstLoad(firstText, path, options)
  const state = yield* Ref.make({ text: firstText, inForce: first })
  const changes = yield* Effect.acquireRelease(PubSub.unbounded<ConfigChange>(), PubSub.shutdown)
  const alone = (yield* Effect.makeSemaphore(1)).withPermits(1)

  const apply = Effect.fnUntraced(function* (text: string) {
    const known = yield* state
    if (text === known.text) return
    const { after, change } = yield* reload(text, path, options, { started: first.config, before: known.inForce })
    yield* Ref.set(state, { text, inForce: after })
    if (change) yield* changes.publish(change)
  }, alone)
  const reject = Effect.fnUntraced(function* ({ message }: ConfigError) {
    if ((yield* state).inForce.config.watch_config) yield* changes.publish(ConfigChange.Rejected({ message }))
  })
  if (first.config.watch_config) yield* Effect.forkScoped(followFile(path, apply, reject))

  const add = Effect.fnUntraced(
    function* (alias: string, folder: string, machine?: string) {
      const inForce = yield* writeProject(path, options, (yield* state).inForce, { alias, path: folder, machine })
      yield* Ref.update(state, (known) => ({ ...known, inForce }))
      const { awaitingRestart } = inForce
      const applied = [`projects.${alias}.path`]
      yield* changes.publish(ConfigChange.Applied({ applied, awaitingRestart, warnings: [], requested: true }))
    },
    Effect.uninterruptible,
    alone,
  )
  const check = (alias: string) => Effect.asVoid(Effect.suspend(() => openForProject(path, options, alias)))

  return {
    projects: { check, add },
    path,
    folder: dirname(path),
    current: Effect.map(state, ({ inForce }) => inForce.config),
    warnings: Effect.map(state, ({ inForce }) => inForce.warnings),
    changes: Stream.fromPubSub(changes),
  }
})
