import { spawn } from "node:child_process"
import { Effect, type Scope } from "effect"

/**
 * Keeps a Mac from idling to sleep until the scope ends. Work alone does not: only input does. `-w` lets go even if this
 * process is killed. Where it cannot be started, the work goes on without it.
 */
export const stayAwake = ({
  platform = process.platform,
  env,
}: {
  readonly platform?: NodeJS.Platform | undefined
  readonly env: { readonly PATH?: string | undefined }
}): Effect.Effect<void, never, Scope.Scope> => {
  if (platform !== "darwin") return Effect.void
  const options = { env: { PATH: `/usr/bin:${env.PATH}` }, stdio: "ignore" } as const
  const start = () => spawn("caffeinate", ["-i", "-w", String(process.pid)], options).on("error", () => {})
  return Effect.ignoreLogged(Effect.acquireRelease(Effect.try(start), (child) => Effect.sync(() => child.kill())))
}
