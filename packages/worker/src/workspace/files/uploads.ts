import { makeLocks } from "@untether/core"
import { type Entry, type Upload, type WorkspaceError, workspaceError } from "@untether/machine"
import { Effect, ExecutionStrategy, Exit, FiberMap, Scope } from "effect"
import { makeOnce } from "../once.ts"
import type { Guard } from "./guard.ts"
import { type Draft, openDraft } from "./save.ts"

/** A bridge that dies in the middle of an upload never aborts it. */
const ABANDONED_AFTER = "10 minutes"

const cutOff = () => workspaceError("failed", "The upload was cut off. If the file is not there, send it again.")

/** The uploads that are under way, by id. */
export const makeUploads = Effect.gen(function* () {
  const parent = yield* Effect.scope
  const expiries = yield* FiberMap.make<string>()
  const drafts = new Map<string, Draft & { readonly scope: Scope.CloseableScope }>()
  const locks = makeLocks()
  const once = makeOnce<Entry>()

  const find = (id: string) => Effect.suspend(() => Effect.mapError(Effect.fromNullable(drafts.get(id)), cutOff))
  const discard = (id: string) =>
    Effect.suspend(() => {
      const draft = drafts.get(id)
      drafts.delete(id)
      return draft ? Scope.close(draft.scope, Exit.void) : Effect.void
    }).pipe(Effect.uninterruptible, locks(id))
  const renew = (id: string) =>
    Effect.asVoid(FiberMap.run(expiries, id, Effect.interruptible(Effect.delay(discard(id), ABANDONED_AFTER))))
  const end = (id: string) => Effect.zipRight(discard(id), FiberMap.remove(expiries, id))

  const open = Effect.fnUntraced(function* (id: string, guard: Guard, upload: Upload) {
    if (drafts.has(id)) return
    const scope = yield* Scope.fork(parent, ExecutionStrategy.sequential)
    const draft = yield* Effect.onError(Scope.extend(openDraft(guard, upload), scope), () =>
      Scope.close(scope, Exit.void),
    )
    drafts.set(id, { ...draft, scope })
    yield* renew(id)
  }, Effect.uninterruptible)

  return {
    open: (id: string, guard: Guard, upload: Upload) => locks(id)(open(id, guard, upload)),
    write: (id: string, offset: number, bytes: Uint8Array): Effect.Effect<void, WorkspaceError> =>
      Effect.flatMap(find(id), (draft) => Effect.zipRight(draft.write(offset, bytes), renew(id))).pipe(locks(id)),
    commit: (id: string) =>
      once(
        id,
        Effect.map(find(id), ({ commit }) => Effect.ensuring(locks(id)(commit), end(id))),
      ),
    abort: end,
  }
})
