import { randomUUID } from "node:crypto"
import { rename, rm, writeFile } from "node:fs/promises"
import { dirname, join } from "node:path"
import { EngineError, engineError, type Host, type SessionMark } from "@untether/core"
import { Effect, Schema } from "effect"
import { markNotFound } from "../copies.ts"
import { keyed, lenient } from "../fields.ts"
import { linesOf } from "../session-files.ts"
import { TITLE } from "./about.ts"
import { SESSION_ID, sessionFile } from "./stored.ts"

const decodeRow = lenient(Schema.parseJson(keyed(Schema.Unknown)))

/** Rows with no `uuid` are the original's own bookkeeping: its queue, title and cost. This one shapes the messages. */
const REPLACEMENTS = "content-replacement"

/**
 * A session's file only grows, so the rows above a prompt are the session as it stood. The CLI's own
 * `--resume-session-at` will not do: it stores nothing until it is prompted, and files are undone only once there
 * is a copy.
 */
export const copySession = Effect.fnUntraced(function* (host: Host, cwd: string, { sessionId, mark }: SessionMark) {
  const original = SESSION_ID.test(sessionId) ? yield* sessionFile(host, cwd, sessionId) : undefined
  if (!original) return yield* new EngineError({ kind: "session-gone", message: `${TITLE} cannot find that session.` })
  const id = randomUUID()
  const copy = join(dirname(original), `${id}.jsonl`)
  const draft = `${copy}.part`
  let found = false

  async function* rowsBefore(file: string) {
    for await (const line of linesOf(file)) {
      const row = decodeRow(line)
      found = row?.uuid === mark
      if (found) return
      if (row?.uuid !== undefined || row?.type === REPLACEMENTS) yield `${JSON.stringify({ ...row, sessionId: id })}\n`
    }
  }
  yield* Effect.tryPromise({
    try: async () => {
      try {
        await writeFile(draft, rowsBefore(original), { mode: 0o600 })
        if (found) await rename(draft, copy)
      } finally {
        await rm(draft, { force: true })
      }
    },
    catch: (error) => engineError(`The copy of ${TITLE}'s session could not be written (${error}).`),
  })
  return found ? id : yield* markNotFound(TITLE)
})
