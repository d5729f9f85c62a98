import type { Approval } from "@untether/core"
import { Duration, Effect, Schema } from "effect"
import { LIMITS } from "../limits.ts"
import { collection } from "../store/collection.ts"

/** What "For this session" covers. A command is covered only by the very same text, never by a part of it. */
export const grantFor = ({ tool, access, subject, paths }: Approval) => {
  const files = paths?.length === 1 ? "this file" : "these files"
  switch (access) {
    case "command":
      return { key: `${tool}\n${subject}`, covers: "this exact command" }
    case "other":
      return { key: `${tool}\n${subject}`, covers: "this exact call" }
    default:
      return {
        key: `${access}\n${paths?.join("\n") ?? subject}`,
        covers: `${access === "edit" ? "edits to" : "reading"} ${files}`,
      }
  }
}

export interface SessionRef {
  readonly chat: string
  readonly engine: string
  readonly sessionId: string | undefined
}

/** What a person allowed for one session. It is kept here, so it neither outlives nor lapses with a process. */
export class Grants extends Effect.Service<Grants>()("untether/Grants", {
  effect: Effect.gen(function* () {
    const keep = Duration.days(LIMITS.historyDays)
    const flags = (name: string) =>
      Effect.map(collection(name, Schema.Boolean, keep), (records) => {
        const keyOf = ({ engine, sessionId }: SessionRef, what: string) => `${engine}:${sessionId}:${what}`
        return {
          has: (session: SessionRef, what = "") =>
            Effect.map(records.get(session.chat, keyOf(session, what)), (found) => found === true),
          add: (session: SessionRef, what = "") =>
            session.sessionId === undefined ? Effect.void : records.set(session.chat, keyOf(session, what), true),
          clear: (chat: string) => records.remove(chat),
        }
      })
    return { approvals: yield* flags("grants"), plans: yield* flags("approved-plans") }
  }),
}) {}
