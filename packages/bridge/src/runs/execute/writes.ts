import { paragraphs, sentence, Transport } from "@untether/chat"
import { Effect } from "effect"
import { Delivery } from "../../delivery/delivery.ts"
import { type Asker, Cards } from "../../requests/cards.ts"
import { Grants, type SessionRef } from "../../requests/grants.ts"
import { planCard } from "../../requests/plan.ts"
import { sessionKeyOf } from "../../routing/job.ts"
import { Secrets } from "../../secrets.ts"
import { ABOUT } from "../../store/origins.ts"
import { SessionStore } from "../../store/sessions.ts"
import { keepQuestion } from "../late-questions.ts"
import type { Run } from "../state/run.ts"
import type { Write } from "../step/messages.ts"
import { renderSaid } from "../view/said.ts"
import { warnOnce } from "./warnings.ts"

export const askerOf = ({ job, origin }: Run): Asker => ({
  engine: job.engine,
  to: job.place.at,
  replyTo: job.replyTo,
  origin: { ...origin, about: ABOUT.request },
})

export const sessionOf = ({ job, status }: Run): SessionRef => ({
  chat: job.place.at.chat,
  machine: job.machine,
  engine: job.engine,
  sessionId: status.sessionId,
})

/** The session as its grants know it, with its directory. */
export const granteeOf = (run: Run): SessionRef => ({ ...sessionOf(run), directory: run.job.directory })

/** Carries out a change to the store, inside the transaction that stores the run's state. */
export const applyWrite = Effect.fnUntraced(function* (run: Run, write: Write) {
  const { job, origin } = run
  const { at: to } = job.place
  const key = sessionKeyOf(job)
  const sessions = yield* SessionStore
  switch (write._tag) {
    case "RememberSession":
      // Looked at again, since `/new` may have come while this waited for the store.
      return key && !run.status.detached ? yield* sessions.set(key, write.sessionId) : undefined
    case "DropSession": {
      if (key && (yield* sessions.get(key)) === write.sessionId) yield* sessions.drop(key)
      const told = sentence(
        `${job.engine} no longer has the session \`${write.sessionId}\`, so this runs in a new one.`,
      )
      return write.tell
        ? yield* (yield* Delivery).say(to, told, { replyTo: job.replyTo, origin, silent: true })
        : undefined
    }
    case "Grant":
      return yield* (yield* Grants).approvals.add(granteeOf(run), write.grant.key, write.grant.label)
    case "GrantPlan":
      return yield* (yield* Grants).plans.add(sessionOf(run))
    case "PostApprovedPlan": {
      const body = paragraphs(
        planCard(job.engine, write.text, (yield* Transport).limits).body,
        "✅ Approved for you (plan-auto)",
      )
      return yield* (yield* Delivery).post({ to, replyTo: job.replyTo, origin, body, silent: true })
    }
    case "Say": {
      const body = renderSaid(yield* (yield* Secrets).redactAll(write.messages), (yield* Transport).limits)
      return yield* (yield* Delivery).post({
        to,
        replyTo: job.replyTo,
        origin: { ...origin, about: ABOUT.answer },
        body,
        silent: !write.notify,
      })
    }
    case "Warn":
      return yield* warnOnce(run, write.text)
    case "RetireCard":
      return yield* (yield* Cards).retire(askerOf(run), write.open, write.verdict)
    case "KeepQuestion":
      return yield* keepQuestion(run, write.open, write.sessionId)
    case "RedrawCard":
      return yield* (yield* Cards).redraw(askerOf(run), write.open)
  }
})
