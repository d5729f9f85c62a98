import type { Controls, Desk, DeskHost, Prompt, Reply, Reporter, Request } from "@untether/core"
import { Effect, ExecutionStrategy, Exit, Schema, Scope } from "effect"
import { denialMessage } from "../../denial.ts"
import { type PluginLink, servePlugins, taken } from "../../desk/links.ts"
import { TITLE } from "../about.ts"
import { approvalOfRequest } from "../calls.ts"
import { questionOf } from "../questions.ts"
import { noTurn, Report, type Turn, translate } from "./translate.ts"

const Hello = Schema.Struct({ cwd: Schema.String, pid: Schema.Number, canReply: Schema.Boolean })

const NO_REPLIES = "this version gives a plugin no way to answer its requests, so they wait for the terminal"

const partsOf = ({ text, images = [] }: Prompt) => [
  { type: "text", text },
  ...images.map(({ mimeType, data }) => ({ type: "file", mime: mimeType, url: `data:${mimeType};base64,${data}` })),
]

type Post = readonly [url: string, body: object]

interface Open {
  readonly scope: Scope.CloseableScope
  readonly reporter: Reporter
  /** For each open request, how a reply is put to OpenCode. With none, it is rejected. */
  readonly requests: Map<string, (reply?: Reply) => Post>
  turn: Turn
}

const attend = Effect.fnUntraced(function* (host: DeskHost, link: PluginLink<typeof Hello.Type, Report>) {
  const { hello, command } = link
  const { cwd, canReply } = hello
  const scope = yield* Effect.scope
  const sessions = new Map<string, Open>()
  const post = ([url, body]: Post) => Effect.orElseSucceed(command({ type: "post", url, body }), () => false)

  const open = Effect.fnUntraced(function* (sessionId: string) {
    const requests: Open["requests"] = new Map()
    const controls: Controls = {
      send: (prompt) => taken(command({ type: "prompt", sessionId, parts: partsOf(prompt) })),
      // An abort leaves an open request on the screen, and past answering, so that is rejected first.
      interrupt: Effect.suspend(() => {
        session.turn = { ...session.turn, ending: "cancelled" }
        const reject = Effect.forEach(canReply ? [...requests.values()] : [], (put) => post(put()))
        return Effect.ignore(Effect.zipRight(reject, command({ type: "interrupt", sessionId })))
      }),
    }
    const own = yield* Scope.fork(scope, ExecutionStrategy.sequential)
    const reporter = yield* Scope.extend(host.attach({ sessionId, cwd, controls: () => controls }), own)
    const session: Open = { scope: own, reporter, requests, turn: noTurn }
    sessions.set(sessionId, session)
    return session
  })

  /** Nothing tells which session is on the screen, so it is taken to be the one that was last prompted. */
  const closeOthers = (sessionId: string) =>
    Effect.forEach(
      [...sessions].filter(([id, { turn }]) => id !== sessionId && !Object.values(turn.messages).includes("answer")),
      ([id, other]) => (sessions.delete(id) ? Scope.close(other.scope, Exit.void) : Effect.void),
    )

  const ask = ({ reporter, requests }: Open, id: string, request: Request, put: (reply?: Reply) => Post) => {
    requests.set(id, put)
    return canReply
      ? reporter.ask(id, request, (reply) => post(put(reply)))
      : Effect.sync(() => reporter.blocked(request.kind === "approval" ? request.subject : "a question"))
  }

  const onReport = Effect.fnUntraced(function* (report: Report) {
    const session = sessions.get(report.root) ?? (yield* open(report.root))
    const { reporter, requests } = session
    switch (report.type) {
      case "open":
        return yield* closeOthers(report.root)
      case "permission.asked": {
        const { id, sessionID } = report.properties
        const approval = { ...approvalOfRequest(report.properties, cwd), subagent: sessionID !== report.root }
        return yield* ask(session, id, approval, (reply) => [
          `/permission/${encodeURIComponent(id)}/reply`,
          reply?._tag === "Approve" ? { reply: "once" } : { reply: "reject", message: reply && denialMessage(reply) },
        ])
      }
      case "question.asked": {
        const { request, put } = questionOf(report.properties)
        return yield* ask(session, report.properties.id, request, put)
      }
      case "permission.replied":
      case "question.replied":
      case "question.rejected":
        requests.delete(report.properties.requestID)
        if (requests.size === 0) reporter.blocked(undefined)
        return reporter.settled(report.properties.requestID)
      default: {
        const [turn, emitted, prompt] = translate(session.turn, report)
        session.turn = turn
        if (prompt !== undefined) reporter.prompted(prompt)
        return reporter.emit(emitted)
      }
    }
  })

  // A session that was resumed shows in no event until it is prompted.
  const started = yield* host.commandOf(hello.pid)
  const resumed = /\s(?:(?:--session|-s)[ =](ses_\w+)|--continue|-c)(?:\s|$)/.exec(started)
  if (resumed && !/\s--fork/.test(started))
    yield* Effect.forkScoped(Effect.ignore(command({ type: "resumed", sessionId: resumed[1] })))
  yield* host.noteShortfall(canReply ? undefined : NO_REPLIES)
  yield* link.each(onReport)
})

export const serve: Desk["serve"] = (host) =>
  servePlugins(host, { title: TITLE, hello: Hello, message: Report }, (link) => attend(host, link))
