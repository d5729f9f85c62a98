import type { FallibleMethods } from "@untether/machine"
import { Effect, Schema } from "effect"
import { collection, NO_CHAT } from "../store/collection.ts"

/**
 * A job names the chat that hears of it by its tenant. This makes the wrapper that lets another machine name only the
 * tenants that it was given work for.
 */
export const makeTenantGuard = Effect.gen(function* () {
  const records = yield* collection("machine-tenants", Schema.Null)
  const given = new Set((yield* records.list()).map(({ key }) => key))

  return (machine: string, calls: FallibleMethods): FallibleMethods => {
    const keyOf = (tenant: string) => JSON.stringify([machine, tenant])
    const isGiven = ({ tenant }: { readonly tenant: string }) => given.has(keyOf(tenant))
    const give = (request: { readonly tenant: string }) =>
      Effect.suspend(() => {
        const key = keyOf(request.tenant)
        return given.has(key) ? Effect.void : Effect.andThen(records.set(NO_CHAT, key, null), () => given.add(key))
      })
    return {
      ...calls,
      OpenTurn: (request) => Effect.zipRight(give(request), calls.OpenTurn(request)),
      SendTurn: (request) => Effect.zipRight(give(request), calls.SendTurn(request)),
      StartShell: (request) => Effect.zipRight(give(request), calls.StartShell(request)),
      Jobs: (request) =>
        Effect.map(calls.Jobs(request), ({ running, ended }) => ({
          running: running.filter(isGiven),
          ended: ended.filter(({ job }) => isGiven(job)),
        })),
    }
  }
})
