import type { Model } from "@untether/core"
import { Cache, Data, Duration, Effect, Exit, Option } from "effect"
import type { Engines } from "../machines/engines.ts"
import { enginesOn } from "../machines/machine-engines.ts"
import type { Machines } from "../machines/machines.ts"
import { problem } from "../problem.ts"
import { SETTINGS, type SettingName } from "../settings/settings.ts"
import type { EngineRef, MachineRef } from "../store/keys.ts"
import type { Context } from "./footer-lines.ts"
import { Router } from "./router.ts"

/** The values that a setting can take. An engine is asked for its models, which may mean starting it, so they are kept a while. */
export class Offered extends Effect.Service<Offered>()("untether/Offered", {
  effect: Effect.gen(function* () {
    const services = yield* Effect.context<Engines | Machines>()
    const router = yield* Router
    const enginesThere = (where: MachineRef) => Effect.provide(enginesOn(where), services)
    const models = yield* Cache.makeWith({
      capacity: 32,
      timeToLive: (exit) => (Exit.isSuccess(exit) ? Duration.minutes(5) : Duration.zero),
      lookup: ({ machine, engine, project }: EngineRef & Pick<Context, "project">) =>
        Effect.gen(function* () {
          const runner = yield* (yield* enginesThere({ machine })).runner(engine)
          const listed: ReadonlyArray<Model> = runner.models
            ? yield* runner.models((yield* router.folderOf({ project })).directory)
            : []
          return listed
        }).pipe(
          Effect.timeoutFail({ duration: "20 seconds", onTimeout: () => problem("It did not answer.") }),
          Effect.mapError((error) => problem(`${engine} could not list its models. ${error.message}`)),
        ),
    })
    return {
      options: Effect.fnUntraced(function* (
        name: SettingName,
        asked: Pick<Context, "project"> & { machine: string | undefined; engine: string; model: string | undefined },
      ) {
        const { machine, engine, project, model } = asked
        const engines = yield* enginesThere(asked)
        const setting = SETTINGS[name]
        const runner = yield* Effect.option(engines.runner(engine))
        return setting.options({
          levels: Option.isSome(runner) ? runner.value.capabilities.levels : [],
          model,
          engines: (yield* engines.ready).map((known) => known.engine),
          models: setting.listedByEngine ? yield* models.get(Data.struct({ machine, engine, project })) : [],
        })
      }),
    }
  }),
}) {}
