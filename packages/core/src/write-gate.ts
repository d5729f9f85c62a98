import { Effect } from "effect"
import type { Session, Settings, WriteHold } from "./runner.ts"

/** An engine's side of `Session.holdWrites`. `seesAll` says whether nothing can write without passing here first. */
export const makeWriteGate = (seesAll: (settings: Settings) => Effect.Effect<boolean>) => {
  let current: WriteHold | undefined
  const install = (hold: WriteHold) =>
    Effect.acquireRelease(
      Effect.sync(() => {
        current = hold
      }),
      () =>
        Effect.sync(() => {
          current = undefined
        }),
    )
  const holdWrites: Session["holdWrites"] = (hold, settings) =>
    Effect.tap(seesAll(settings), (sure) => (sure ? install(hold) : Effect.void))
  /** Comes before each call that can write. */
  const pass: WriteHold = Effect.suspend(() => current ?? Effect.succeed(undefined))
  return { holdWrites, pass, isHeld: () => current !== undefined }
}
