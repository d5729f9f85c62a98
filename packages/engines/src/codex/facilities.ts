import type { EngineError, Facilities } from "@untether/core"
import { Effect, type Scope } from "effect"
import type { ThreadContext } from "./context.ts"
import { copySession } from "./copy.ts"
import { Account, Login, Models, RateLimits, Threads } from "./schema.ts"
import type { Server } from "./server.ts"
import { quotaOf } from "./usage.ts"

/** Without these, one-shot runs are left out. */
const SOURCES = ["cli", "vscode", "exec", "appServer"]

const signIn = Effect.fnUntraced(function* (server: Server) {
  // Each login gets a server of its own, so that the end of an earlier one is never taken for this one's.
  yield* server.retire
  const login = yield* server.request("account/login/start", { type: "chatgptDeviceCode" }, Login)
  yield* Effect.addFinalizer(() =>
    server
      .command("account/login/cancel", { loginId: login.loginId })
      .pipe(Effect.interruptible, Effect.timeout("2 seconds"), Effect.ignore),
  )
  return { url: login.verificationUrl, code: login.userCode, finished: server.loginEnded }
})

export const facilities = (hold: Effect.Effect<ThreadContext, EngineError, Scope.Scope>): Facilities => {
  const using = <A>(use: (context: ThreadContext) => Effect.Effect<A, EngineError>) =>
    Effect.scoped(Effect.flatMap(hold, use))
  return {
    sessions: (cwd, limit) =>
      using(({ server }) => {
        const query = { cwd, limit, sortKey: "updated_at", sourceKinds: SOURCES, modelProviders: [] }
        return Effect.map(server.request("thread/list", query, Threads), ({ data }) =>
          data.map(({ id, name, preview, updatedAt }) => ({ id, title: name ?? preview, updatedAt: updatedAt * 1000 })),
        )
      }),

    copySession: (cwd, before) => using((context) => copySession(context, cwd, before)),

    models: (cwd) =>
      using(
        Effect.fnUntraced(function* ({ server, userConfig }) {
          const { config } = yield* userConfig(cwd)
          const { data } = yield* server.request("model/list", {}, Models)
          return data.map(({ id, displayName, supportedReasoningEfforts, isDefault }) => ({
            id,
            name: displayName,
            reasoning: supportedReasoningEfforts.map(({ reasoningEffort }) => reasoningEffort),
            isDefault: config.model ? id === config.model : isDefault,
          }))
        }),
      ),

    // Only a ChatGPT login can be asked. Other providers may have reported a quota during a turn.
    quota: using(({ server }) =>
      server.request("account/rateLimits/read", undefined, RateLimits).pipe(
        Effect.map((news) => quotaOf(server.learnLimits(news))),
        Effect.catchAll((error) => (server.quota().length > 0 ? Effect.succeed(server.quota()) : error)),
      ),
    ),

    inspect: using(({ server }) =>
      Effect.map(server.request("account/read", {}, Account), ({ account, requiresOpenaiAuth }) => ({
        version: server.version,
        login: account ? "signed in" : requiresOpenaiAuth ? "signed out" : "unknown",
      })),
    ),

    login: Effect.gen(function* () {
      const login = yield* signIn((yield* hold).server)
      // Any server started meanwhile is still signed out.
      return { ...login, finished: Effect.zipLeft(login.finished, Effect.ignore(using(({ server }) => server.retire))) }
    }),
  }
}
