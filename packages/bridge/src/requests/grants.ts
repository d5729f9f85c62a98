import type { Approval } from "@untether/core"
import { Duration, Effect, Schema } from "effect"
import { LIMITS } from "../limits.ts"
import { collection } from "../store/collection.ts"
import { type EngineRef, engineKey } from "../store/keys.ts"

const scopeOf = ({ tool, access, subject, paths, search, deletes }: Approval) => {
  if (access === "command" || access === "other")
    return { what: [tool, subject], covers: `this exact ${access === "command" ? "command" : "call"}` }
  const one = paths?.length === 1
  const what = [access, paths?.join("\n") ?? subject]
  if (search) return { what: ["search", ...what], covers: `searching ${one ? "this folder" : "these folders"}` }
  const files = one ? "this file" : "these files"
  if (deletes?.length) return { what: [JSON.stringify(deletes), ...what], covers: `this change to ${files}` }
  return { what, covers: `${access === "edit" ? "edits to" : "reading"} ${files}` }
}

/**
 * What "For this session" covers: all that the request showed, and nothing that it did not. The same words in another
 * folder, through a link that has moved, with more at stake, or on the other side of the sandbox, are another request.
 */
export const grantFor = (approval: Approval) => {
  const { folder, links, concern, opaque, unsandboxed } = approval
  if (opaque) return undefined
  const { what, covers } = scopeOf(approval)
  const special = folder || links || concern || unsandboxed !== undefined
  const circumstances = special ? [JSON.stringify({ folder, links, concern, unsandboxed })] : []
  return { key: [...circumstances, ...what].join("\n"), covers: folder ? `${covers}, in that folder` : covers }
}

export interface SessionRef extends EngineRef {
  readonly chat: string
  readonly sessionId: string | undefined
  /** Where it runs. A session can be resumed elsewhere, and what was allowed in one project does not go with it. */
  readonly directory?: string
}

/** What a person allowed for one session. It is kept here, so it neither outlives nor lapses with a process. */
export class Grants extends Effect.Service<Grants>()("untether/Grants", {
  effect: Effect.gen(function* () {
    const keep = Duration.days(LIMITS.historyDays)
    const flags = (name: string) =>
      Effect.map(collection(name, Schema.Union(Schema.Literal(true), Schema.String), keep), (records) => {
        const keyOf = (session: SessionRef, what: string) => engineKey(session, session.sessionId, what)
        return {
          has: (session: SessionRef, what = "") =>
            Effect.map(
              records.get(session.chat, keyOf(session, what)),
              (found) => found === true || (found !== undefined && found === session.directory),
            ),
          add: (session: SessionRef, what = "") =>
            session.sessionId === undefined
              ? Effect.void
              : records.set(session.chat, keyOf(session, what), session.directory ?? true),
          clear: (chat: string) => records.remove(chat),
        }
      })
    return { approvals: yield* flags("grants"), plans: yield* flags("approved-plans") }
  }),
}) {}
