import { capture, type Host, type Inspection, type Model, type QuotaWindow, unexpectedExit } from "@untether/core"
import { Effect, Option, Schema } from "effect"
import { keyed, maybe } from "../fields.ts"
import { versionIn } from "../output.ts"
import { makeControl, TITLE } from "./control.ts"
import { launchIn, PROTOCOL } from "./launch.ts"
import { Models } from "./models.ts"
import type { Options } from "./options.ts"
import { windowName } from "./outcome.ts"

/** `utilization` is a percentage here. */
const Window = Schema.Struct({ utilization: Schema.Number, resets_at: maybe(Schema.Date) })
const decodeWindow = Schema.decodeUnknownOption(Window)
const PlanUsage = Schema.Struct({ rate_limits: maybe(keyed(Schema.Unknown)) })
const decodeNamed = Schema.decodeUnknownOption(Schema.Array(keyed(Schema.Unknown)))

const windowsOf = ({ rate_limits: limits = {} }: typeof PlanUsage.Type): ReadonlyArray<QuotaWindow> => {
  const perModel = Option.getOrElse(decodeNamed(limits.model_scoped), () => [])
  const named = [...Object.entries(limits), ...perModel.map((each) => [`7d ${each.display_name}`, each] as const)]
  return named.flatMap(([key, value]) =>
    Option.toArray(decodeWindow(value)).map(({ utilization, resets_at }) => ({
      name: windowName(key),
      usedPercent: utilization,
      resetsAt: resets_at?.getTime(),
    })),
  )
}

const decodeLogin = Schema.decodeUnknownOption(Schema.parseJson(Schema.Struct({ loggedIn: Schema.Boolean })))

/** What the CLI can tell outside a session. Each answer takes a short process, and no call to a model. */
export const makeQueries = (options: Options, host: Host) => {
  const query = Effect.fnUntraced(function* <A, I>(
    cwd: string,
    request: { subtype: string },
    result: Schema.Schema<A, I>,
  ) {
    const args = [...PROTOCOL, "--no-session-persistence", "--strict-mcp-config"]
    const control = yield* makeControl(yield* host.spawn(launchIn(options, host, cwd, args)))
    const ended = control.listen(() => Effect.void)
    yield* Effect.forkScoped(Effect.flatMap(ended, (ending) => control.close(unexpectedExit(TITLE, ending))))
    return yield* control.ask(request, result)
  }, Effect.scoped)
  const run = (...args: ReadonlyArray<string>) => capture(host, launchIn(options, host, host.home, args))
  const usageRequest = { subtype: "get_usage", skip_behaviors: true }

  return {
    models: (cwd: string) =>
      Effect.map(query(cwd, { subtype: "list_models" }, Models), ({ models }) =>
        models.map(
          ({ value, displayName, supportedEffortLevels = [] }): Model => ({
            id: value,
            name: displayName,
            reasoning: supportedEffortLevels,
            isDefault: value === "default",
          }),
        ),
      ),
    quota: Effect.map(query(host.home, usageRequest, PlanUsage), windowsOf),
    inspect: Effect.zipWith(
      run("--version"),
      run("auth", "status"),
      (version, status): Inspection => ({
        version: versionIn(version.stdout),
        login: Option.match(decodeLogin(status.stdout), {
          onNone: () => "unknown",
          onSome: ({ loggedIn }) => (loggedIn ? "signed in" : "signed out"),
        }),
      }),
      { concurrent: true },
    ),
  }
}
