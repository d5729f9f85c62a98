// Takes a turn that comes with its prompt, at most once among all of a machine's workers.
import { dropOldest, makeLocks } from "@untether/core"
import {
  type MachineError,
  type MachineMethods,
  Misplaced,
  type TurnRequest,
  UnknownTurn,
  type WorkspaceMethods,
} from "@untether/machine"
import { Effect } from "effect"
import type { Archive } from "./archive.ts"
import type { Turn } from "./turn.ts"

const STOPS_KEPT = 100

export interface SenderOptions {
  readonly archive: Archive
  readonly directoryFor: WorkspaceMethods["DirectoryFor"]
  readonly find: (turnId: string) => Turn | undefined
  /** Gives the way to open the turn, which can then no longer fail. */
  readonly prepare: (request: TurnRequest) => Effect.Effect<() => Turn, MachineError>
}

export const makeSender = ({ archive, directoryFor, find, prepare }: SenderOptions) => {
  const locks = makeLocks()
  /** A stop can overtake the call that sends its turn. */
  const stoppedAhead = new Set<string>()

  const take: MachineMethods["SendTurn"] = Effect.fnUntraced(function* ({ prompt, worktree, ...request }) {
    const { turnId, cwd } = request
    if (find(turnId)) return
    const found = worktree
      ? yield* Effect.orElseSucceed(directoryFor({ ...worktree, existingOnly: true }), () => "")
      : cwd
    if (found !== cwd) return yield* new Misplaced()
    const open = yield* prepare(request)
    if (!(yield* archive.take(turnId))) return yield* new UnknownTurn({ turnId })
    const turn = open()
    if (stoppedAhead.delete(turnId)) turn.stop()
    else turn.give(prompt)
  }, Effect.uninterruptible)

  return {
    send: ((request) => locks(request.turnId)(take(request))) satisfies MachineMethods["SendTurn"],
    stop: (turnId: string): void => {
      const turn = find(turnId)
      turn?.stop()
      if (!turn) stoppedAhead.add(turnId)
      dropOldest(stoppedAhead, STOPS_KEPT)
    },
  }
}
