// Keeps a headless turn out of a session that is open in a terminal which this worker has no link to.
import { type Failure, type Runner, realLocation, type Waitable } from "@untether/core"
import type { TurnRequest } from "@untether/machine"
import { Effect } from "effect"
import { inTerminal } from "./drive.ts"
import { type DeskSetup, placeOf, pluginsOf } from "./plugins.ts"
import type { Seat } from "./seat.ts"
import { judgeByProcesses } from "./unshared.ts"

const FOUND_WITHIN_MS = 8000

const unshared = (certain: boolean) =>
  inTerminal(
    `${certain ? "is" : "seems to be"} open in a terminal, and going on here would split it. If it is suspended, bring it back with \`fg\`. To share terminals with the phone, run \`untether desk install\` and restart the agent there.`,
  )

export const makeSplitGuard = (
  { engines, env, folder }: DeskSetup,
  seats: Waitable<Map<Seat, string>>,
  find: (engine: string, sessionId: string) => Seat | undefined,
  now: () => number,
) => {
  const place = placeOf(env)
  const plugins = pluginsOf({ engines, env, folder }).each
  /** When each engine's terminals could first reach this worker. */
  const servedSince = new Map<string, number>()

  /** Fails if a turn of our own would split the session. Processes are looked at only for a `fresh` one of ours. */
  const checkUnshared = Effect.fnUntraced(function* (
    request: TurnRequest,
    runner: Runner,
    fresh: boolean,
  ): Effect.fn.Return<void, Failure> {
    const { engine: id, resume, fork: copy } = request
    const { desk, binary = id } = engines.find((engine) => engine.id === id) ?? {}
    if (resume === undefined || copy || !desk?.isOpen) return
    const { isOpen } = desk
    if (isOpen !== "processes") return yield* (yield* isOpen(place, resume)) ? Effect.fail(unshared(true)) : Effect.void
    if (!fresh) return
    // A terminal with a plugin has said what it has open.
    const here = yield* realLocation(request.cwd)
    if ([...seats.value].some(([seat, cwd]) => seat.engine === id && cwd === here)) return
    if (yield* judgeByProcesses(binary, runner, request, resume)) return yield* Effect.fail(unshared(false))
  })

  /** Just after a start or a handover, a terminal's plugin has yet to find this worker. */
  const untilFound = Effect.fnUntraced(function* (request: TurnRequest, runner: Runner) {
    const { engine, resume, fork: copy } = request
    const isSettled = now() - (servedSince.get(engine) ?? Number.POSITIVE_INFINITY) > FOUND_WITHIN_MS
    if (resume === undefined || copy || isSettled || find(engine, resume)) return
    const plugin = plugins.find((each) => each.engine.id === engine)
    if (!plugin || (yield* plugin.state) !== "installed") return
    if (yield* Effect.isSuccess(checkUnshared(request, runner, true))) return
    yield* Effect.timeoutOption(
      seats.until(() => find(engine, resume)),
      FOUND_WITHIN_MS,
    )
  })

  return { checkUnshared, untilFound, onServing: (engine: string) => void servedSince.set(engine, now()) }
}
