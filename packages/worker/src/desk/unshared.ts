// Finds that a session is open in a terminal which has no plugin, where a turn of ours would split it.
import { type Runner, realLocation } from "@untether/core"
import type { TurnRequest } from "@untether/machine"
import { Clock, Effect } from "effect"
import { inTerminals } from "../processes/processes.ts"

/** An engine may write to a session a little after our turn has ended. */
const OURS_WITHIN_MS = 5000
const SESSIONS_READ = 20

export interface Signs {
  readonly sessionId: string
  readonly updatedAt: number
  /** No other session of its folder is newer. */
  readonly newest: boolean
  /** When our last turn in it ended. */
  readonly oursAt: number
}

/** It names the session, has written to it, or could have continued it as the folder's latest. */
export const mayHaveOpen = (terminal: { readonly command: string; readonly startedAt: number }, signs: Signs) =>
  terminal.command.includes(signs.sessionId) ||
  (signs.updatedAt >= terminal.startedAt ? signs.updatedAt > signs.oursAt + OURS_WITHIN_MS : signs.newest)

/** For an engine that keeps no record of what its terminals have open. */
export const judgeByProcesses = Effect.fnUntraced(function* (
  program: string,
  runner: Runner,
  { cwd, restedMillis = Number.POSITIVE_INFINITY }: TurnRequest,
  sessionId: string,
) {
  const oursAt = (yield* Clock.currentTimeMillis) - restedMillis
  const here = yield* realLocation(cwd)
  const terminals = (yield* inTerminals(program)).filter((each) => each.cwd === here)
  if (terminals.length === 0 || !runner.sessions) return false
  const sessions = yield* Effect.orElseSucceed(runner.sessions(cwd, SESSIONS_READ), () => [])
  const updatedAt = sessions.find(({ id }) => id === sessionId)?.updatedAt ?? 0
  const signs = { sessionId, updatedAt, newest: sessions[0]?.id === sessionId, oursAt }
  return terminals.some((terminal) => mayHaveOpen(terminal, signs))
})
