import { type Command, costLine, Delivery, History, type PastRun, Spool, usage } from "@untether/bridge/api"
import { counted, dotted, pre, rich } from "@untether/chat"
import { Effect } from "effect"

const SHOWN_UP_TO = 3000

const turnAsMarkdown = (
  { outcome, startedAt, endedAt, model, usage = {}, prompt, actions, steps, answer, error }: PastRun,
  index: number,
) =>
  [
    `## Turn ${index + 1}`,
    dotted(outcome, new Date(startedAt).toISOString(), model, costLine(usage, endedAt - startedAt)),
    prompt.replace(/^/gm, "> "),
    [...actions, ...(steps > actions.length ? [`and ${steps - actions.length} more`] : [])]
      .map((action) => `- ${action}`)
      .join("\n"),
    answer,
    error && `Error: ${error}`,
  ]
    .filter(Boolean)
    .join("\n\n")

const FORMATS = {
  md: ({ engine, sessionId, directory }: PastRun, turns: ReadonlyArray<PastRun>) =>
    [`# ${dotted(engine, sessionId)}`, directory, ...turns.map(turnAsMarkdown)].join("\n\n"),
  json: ({ engine, sessionId, directory }: PastRun, turns: ReadonlyArray<PastRun>) => {
    const own = turns.map(
      ({ at: _at, id: _id, engine: _engine, sessionId: _session, directory: _directory, ...turn }) => turn,
    )
    return JSON.stringify({ engine, sessionId, directory, turns: own }, null, 2)
  },
}

export const exportSession: Command = {
  name: "export",
  description: "The latest session as Markdown or JSON",
  onText: Effect.fnUntraced(function* ({ place, message, args, once }) {
    if (!/^(json|md|markdown)?$/i.test(args)) return yield* usage("/export [json]")
    const format = args.toLowerCase() === "json" ? "json" : "md"
    const history = yield* History
    const latest = yield* history.latest(place.at)
    if (!latest) return "Nothing has run here yet, so there is nothing to export."

    const turns = latest.sessionId === undefined ? [latest] : yield* history.ofSession(latest, latest.sessionId)
    const text = FORMATS[format](latest, turns)
    if (text.length <= SHOWN_UP_TO) return pre(text, format)
    const file = yield* (yield* Spool).text(`${latest.engine}-session.${format}`, `${text}\n`)
    const body = rich(`📄 ${dotted(latest.engine, counted(turns.length, "turn"))}`)
    yield* once((yield* Delivery).post({ to: place.at, replyTo: message.id, body, file }))
  }),
}
