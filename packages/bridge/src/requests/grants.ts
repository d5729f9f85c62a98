import { gist } from "@untether/chat"
import type { Approval } from "@untether/core"
import { Duration, Effect, Schema } from "effect"
import { LIMITS } from "../limits.ts"
import { collection } from "../store/collection.ts"
import { type EngineRef, engineKey } from "../store/keys.ts"

export const Grant = Schema.Struct({
  key: Schema.String,
  /** What it allows, as its card says it. */
  covers: Schema.String,
  /** The same for a list, where the request is not in view. */
  label: Schema.optional(Schema.String),
})
export type Grant = typeof Grant.Type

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

const labelOf = ({ access, search, tool, subject, folder }: Approval) => {
  const verb = { command: "", other: `${tool} `, edit: "edit ", read: search ? "search " : "read " }[access]
  return `${verb}${gist(subject, 200)}${folder ? ` in ${folder}` : ""}`
}

/**
 * What "For this session" covers: all that the request showed, and nothing that it did not. The same words in another
 * folder, through a link that has moved, with more at stake, or on the other side of the sandbox, are another request.
 */
export const grantFor = (approval: Approval): Grant | undefined => {
  const { folder, links, concern, opaque, unsandboxed } = approval
  if (opaque) return undefined
  const { what, covers } = scopeOf(approval)
  const special = folder || links || concern || unsandboxed !== undefined
  const circumstances = special ? [JSON.stringify({ folder, links, concern, unsandboxed })] : []
  return {
    key: [...circumstances, ...what].join("\n"),
    covers: folder ? `${covers}, in that folder` : covers,
    label: labelOf(approval),
  }
}

export interface SessionRef extends EngineRef {
  readonly chat: string
  readonly sessionId: string | undefined
  /** Where it runs. A session can be resumed elsewhere, and what was allowed in one project does not go with it. */
  readonly directory?: string
}

const Allowed = Schema.Struct({ directory: Schema.optional(Schema.String), label: Schema.optional(Schema.String) })

/** The first format kept only the directory, or `true` for anywhere. */
const Stored = Schema.Union(
  Allowed,
  Schema.transform(Schema.Union(Schema.Literal(true), Schema.String), Allowed, {
    decode: (old) => (old === true ? {} : { directory: old }),
    encode: ({ directory }) => directory ?? (true as const),
  }),
)

/** What a person allowed for one session. It is kept here, so it neither outlives nor lapses with a process. */
export class Grants extends Effect.Service<Grants>()("untether/Grants", {
  effect: Effect.gen(function* () {
    const flags = (name: string) =>
      Effect.map(collection(name, Stored, Duration.days(LIMITS.historyDays)), (records) => {
        const keyOf = (session: SessionRef, what = "") => engineKey(session, session.sessionId, what)
        const holds = (session: SessionRef, found: typeof Allowed.Type | undefined) =>
          found !== undefined && (found.directory ?? session.directory) === session.directory
        return {
          has: (session: SessionRef, what?: string) =>
            Effect.map(records.get(session.chat, keyOf(session, what)), (found) => holds(session, found)),
          add: (session: SessionRef, what?: string, label?: string) =>
            session.sessionId === undefined
              ? Effect.void
              : records.set(session.chat, keyOf(session, what), { directory: session.directory, label }),
          /** Oldest first. */
          list: (session: SessionRef) =>
            Effect.map(records.list(session.chat), (all) =>
              all.flatMap(({ key: whole, value }) => {
                const key = whole.slice(keyOf(session).length)
                const isItsOwn = whole.startsWith(keyOf(session)) && holds(session, value)
                return isItsOwn ? [{ key, label: value.label ?? gist(key, 200) }] : []
              }),
            ),
          remove: (session: SessionRef, what: string) => records.remove(session.chat, keyOf(session, what)),
          clear: (chat: string) => records.remove(chat),
        }
      })
    return { approvals: yield* flags("grants"), plans: yield* flags("approved-plans") }
  }),
}) {}
