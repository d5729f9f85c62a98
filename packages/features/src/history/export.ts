import {
  type Call,
  type Command,
  costLine,
  engineOf,
  History,
  type PastRun,
  problem,
  Router,
  Runs,
  SessionStore,
  Spool,
  sessionKeyOf,
  usage,
} from "@untether/bridge/api"
import { counted, dotted, pre, rich } from "@untether/chat"
import { Effect } from "effect"
import { post, replyingTo } from "../destination.ts"
import { type StepOutputs, stepOutputs, transcriptOf } from "./step-output.ts"

const SHOWN_UP_TO = 3000

type Turn = PastRun & { readonly output: StepOutputs | undefined }

/** The fence is longer than any run of backticks inside it. */
const fenced = (text: string) => {
  const fence = "`".repeat((text.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 2) + 1)
  return `${fence}console\n${text}\n${fence}`
}

const turnAsMarkdown = (
  { outcome, startedAt, endedAt, model, usage = {}, prompt, actions, steps, plans = [], answer, error, output }: Turn,
  index: number,
) =>
  [
    `## Turn ${index + 1}`,
    dotted(outcome, new Date(startedAt).toISOString(), model, costLine(usage, endedAt - startedAt)),
    prompt.replace(/^/gm, "> "),
    ...plans.filter((plan) => !answer.includes(plan.trim())).map((plan) => `### Plan\n\n${plan.trim()}`),
    [...actions, ...(steps > actions.length ? [`and ${steps - actions.length} more`] : [])]
      .map((action) => `- ${action}`)
      .join("\n"),
    output && fenced(transcriptOf(output)),
    answer,
    error && `Error: ${error}`,
  ]
    .filter(Boolean)
    .join("\n\n")

const FORMATS = {
  md: ({ engine, sessionId, directory }: PastRun, turns: ReadonlyArray<Turn>) =>
    [`# ${dotted(engine, sessionId)}`, directory, ...turns.map(turnAsMarkdown)].join("\n\n"),
  json: ({ engine, sessionId, directory }: PastRun, turns: ReadonlyArray<Turn>) => {
    const own = turns.map(
      ({ at: _at, id: _id, engine: _engine, sessionId: _session, directory: _directory, ...turn }) => turn,
    )
    return JSON.stringify({ engine, sessionId, directory, turns: own }, null, 2)
  },
}

const BY_REPLY = "To export another session, reply to one of its answers with /export."

/** The turns of the session that a message sent in place of this command would continue. */
const turnsMeant = Effect.fnUntraced(function* ({ place, message: { replyTo } }: Call) {
  const [router, history] = [yield* Router, yield* History]
  const route = yield* router.resolve(place, { text: "", replyTo })
  const turnsOf = (run: PastRun | undefined) =>
    run?.sessionId === undefined ? Effect.succeed(run ? [run] : []) : history.ofSession(run, run.sessionId)

  if (route.follows !== undefined) {
    const live = (yield* Runs).get(route.follows)
    const sessionId = live?.status.sessionId ?? live?.status.resumes
    return yield* live && sessionId
      ? history.ofSession(live.job, sessionId)
      : turnsOf(yield* history.get(route.follows))
  }
  if (route.sessionId !== undefined) return yield* history.ofSession(engineOf(route), route.sessionId)
  // Where every message starts a session of its own, only the latest can be meant.
  if (route.owner === undefined || route.unbound) return yield* turnsOf(yield* history.latest(place.at))

  const target = yield* router.target(place, route)
  const key = sessionKeyOf(target)
  const sessionId = key && (yield* (yield* SessionStore).get(key))
  if (sessionId === undefined)
    return yield* problem(`Your next message starts a new session, so there is nothing to export. ${BY_REPLY}`)
  return yield* history.ofSession(target, sessionId)
})

export const exportSession: Command = {
  name: "export",
  description: "This session as Markdown or JSON",
  overtakable: true,
  onText: Effect.fnUntraced(function* (call) {
    const { args } = call
    if (!/^(json|md|markdown)?$/i.test(args)) return yield* usage("/export [json]")
    const format = args.toLowerCase() === "json" ? "json" : "md"
    const turns = yield* turnsMeant(call)
    const latest = turns.at(-1)
    if (!latest) return `No turn of that session has finished in untether, so there is nothing to export. ${BY_REPLY}`

    const outputs = yield* stepOutputs
    const withOutput = (run: PastRun) => Effect.map(outputs.get(run.at.chat, run.id), (output) => ({ ...run, output }))
    const text = FORMATS[format](latest, yield* Effect.forEach(turns, withOutput))
    if (text.length <= SHOWN_UP_TO && !text.includes("\t")) return pre(text, format)
    const file = yield* (yield* Spool).text(`${latest.engine}-session.${format}`, `${text}\n`)
    const body = rich(`📄 ${dotted(latest.engine, counted(turns.length, "turn"))}`)
    yield* post(replyingTo(call), { body, file })
  }),
}
