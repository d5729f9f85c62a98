import { capture, type Host, type Inspection, type Model } from "@untether/core"
import { Effect, Option, Schema } from "effect"
import { maybe } from "../fields.ts"
import { versionIn } from "../output.ts"
import { makeControl } from "./control.ts"
import { launchIn, PROTOCOL } from "./launch.ts"
import { Models } from "./models.ts"
import type { Options } from "./options.ts"
import { PlanUsage, windowsOf } from "./plan-usage.ts"

const decodeLogin = Schema.decodeUnknownOption(
  Schema.parseJson(Schema.Struct({ loggedIn: Schema.Boolean, loginExpiresAt: maybe(Schema.Date) })),
)

const loginIn = (status: string) =>
  Option.match(decodeLogin(status), {
    onNone: () => ({ login: "unknown" }) as const,
    onSome: ({ loggedIn, loginExpiresAt }) =>
      ({ login: loggedIn ? "signed in" : "signed out", expiresAt: loginExpiresAt?.getTime() }) as const,
  })

/** What the CLI can tell outside a session. Each answer takes a short process, and no call to a model. */
export const makeQueries = (options: Options, host: Host) => {
  const query = Effect.fnUntraced(function* <A, I>(
    cwd: string,
    request: { subtype: string },
    result: Schema.Schema<A, I>,
  ) {
    const args = [...PROTOCOL, "--no-session-persistence", "--strict-mcp-config"]
    const control = yield* makeControl(yield* host.spawn(launchIn(options, host, cwd, args)))
    yield* control.listen(() => Effect.void)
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
      (version, status): Inspection => ({ version: versionIn(version.stdout), ...loginIn(status.stdout) }),
      { concurrent: true },
    ),
  }
}
