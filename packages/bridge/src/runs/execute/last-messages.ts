import { paragraphs, rich, Transport } from "@untether/chat"
import { Configuration } from "@untether/config"
import { joinMessages } from "@untether/core"
import { Array as Arr, Effect } from "effect"
import type { OutgoingMessage } from "../../delivery/outgoing.ts"
import { Spool } from "../../delivery/spool.ts"
import { Engines } from "../../machines/engines.ts"
import { Setup } from "../../setup.ts"
import { ABOUT } from "../../store/origins.ts"
import { Extensions } from "../hooks/extensions.ts"
import { Offers } from "../offers.ts"
import type { Run } from "../state/run.ts"
import type { Result } from "../state/state.ts"
import { unsent } from "../step/said.ts"
import { type Document, finalMessages } from "../view/final.ts"
import { header } from "../view/footer.ts"
import { nextSteps } from "./next-steps.ts"

const envelopeOf = ({ job, origin }: Run) => ({
  to: job.place.at,
  replyTo: job.replyTo,
  origin: { ...origin, about: ABOUT.answer },
})

/** The run's last words, with the buttons that go under them. */
const compose = Effect.fnUntraced(function* (run: Run, result: Result, now: number) {
  const { job } = run
  const engine = yield* (yield* Engines).find(job.engine)
  const garnishes = yield* (yield* Extensions).each((hooks) => hooks.garnish?.(run, result))
  const offered = yield* (yield* Offers)
    .make(job.place.at.chat, nextSteps(run, result, engine?.capabilities))
    .pipe(Effect.catchAllDefect(() => Effect.succeed([])))
  const added = garnishes.flatMap((garnish) => garnish.buttons ?? [])
  // Lone buttons share rows, so that an answer is not followed by a stack of them.
  const [full, lone] = Arr.partition(added, ({ length }) => length === 1)
  const rows = [offered, ...full, ...Arr.chunksOf(lone.flat(), 2)].filter((row) => row.length > 0)
  const config = yield* (yield* Configuration).current
  const { limits } = yield* Transport
  return {
    ...finalMessages(run, result, { config, engine, now, garnishes, limits }),
    buttons: rows.length > 0 ? rows : undefined,
  }
})

const asDocument = (run: Run, { name, text }: Document) =>
  Effect.match(
    Effect.flatMap(Spool, (spool) => spool.text(name, text)),
    {
      onSuccess: (file): OutgoingMessage => ({ ...envelopeOf(run), body: rich(""), file, silent: true }),
      onFailure: (): OutgoingMessage => ({ ...envelopeOf(run), body: rich(text), silent: true }),
    },
  )

const withExtras = Effect.fnUntraced(function* (run: Run, result: Result, now: number) {
  const { messages: bodies, documents, buttons } = yield* compose(run, result, now)
  const { messageId } = run.status
  const interrupted = result.outcome === "interrupted"
  // A person who cancelled needs no notification of it.
  const inPlace = !(yield* Setup).finalNotify || interrupted || (result.outcome === "cancelled" && !result.note)
  const messages = bodies.map((body, index): OutgoingMessage => {
    const last = index === bodies.length - 1
    return {
      ...envelopeOf(run),
      body,
      role: "answer",
      silent: index > 0,
      buttons: last ? buttons : undefined,
      edits: inPlace && index === 0 ? messageId : undefined,
      replaces: !inPlace && last ? messageId : undefined,
    }
  })
  // An edit notifies nobody, and whoever waits for this run needs to know.
  if (interrupted && messageId !== undefined && !run.status.atDesk)
    messages.push({
      ...envelopeOf(run),
      replyTo: messageId,
      body: rich("⚠️ This run was cut off. Tap Resume on it to go on."),
    })
  for (const document of documents) messages.push(yield* asDocument(run, document))
  return messages
})

const bare = (run: Run, { outcome, messages = [], failure, note }: Result, now: number): OutgoingMessage => ({
  ...envelopeOf(run),
  body: paragraphs(header(outcome, run, now), joinMessages(unsent(run.status, messages)), failure?.message, note),
  replaces: run.status.messageId,
})

/** What tells a run's outcome. If its footer or buttons fail, as a plugin can make them, the words go without. */
export const lastMessages = (run: Run, result: Result, now: number) =>
  Effect.catchAllCause(withExtras(run, result, now), (cause) =>
    Effect.as(Effect.logError(cause), [bare(run, result, now)]),
  )
