import type { DeskHost, DeskPlace } from "@untether/core"
import { Effect, ExecutionStrategy, Exit, FiberMap, RcMap, Schema, Scope } from "effect"
import { type PluginLink, servePlugins, taken } from "../../desk/links.ts"
import { typed } from "../../fields.ts"
import { TITLE } from "../about.ts"
import { asText } from "./prompt.ts"
import { type Entry, openSessions, titleOf, urgencyOf } from "./registry.ts"
import { type Followed, followSession, HookCall, type Mod, TurnReport } from "./session.ts"

const LOOK_EVERY = "700 millis"
/** A mod that is loaded has called well before this many looks. */
const LOOKS_FOR_MOD = 15
const NO_MOD =
  "its mod did not load, so requests and answers reach the phone, but prompts and /cancel do not reach the terminal. Mods need Claude Code 2.1.287, and an organisation can forbid them. In a terminal that was open before the install, run /reload-plugins"

const Report = Schema.Union(
  typed("session", { sessionId: Schema.String, cwd: Schema.String }),
  typed("session.end", {}),
  ...TurnReport.members,
)

export const serve = Effect.fnUntraced(function* (host: DeskHost) {
  const described = new Map<string, Parameters<typeof followSession>[1]>()
  const sessions = yield* RcMap.make({
    lookup: (sessionId: string) => followSession(host, described.get(sessionId) ?? { sessionId, cwd: host.home }),
  })
  /** A session is followed for as long as any source holds it. The first to name it gives its folder. */
  const hold = (session: Parameters<typeof followSession>[1]) =>
    Effect.suspend(() => {
      described.set(session.sessionId, session)
      return Effect.ensuring(
        RcMap.get(sessions, session.sessionId),
        Effect.sync(() => described.delete(session.sessionId)),
      )
    })

  const attendMod = Effect.fnUntraced(function* ({ command, each }: PluginLink<unknown, typeof Report.Type>) {
    const scope = yield* Effect.scope
    const controls: Mod = {
      send: (prompt, steer) =>
        Effect.flatMap(Scope.extend(asText(prompt), scope), (text) => taken(command({ type: "prompt", text, steer }))),
      interrupt: Effect.ignore(command({ type: "interrupt" })),
      // Not waited for, since a suspended terminal would not answer.
      showHeld: (held) =>
        Effect.asVoid(Effect.forkIn(Effect.interruptible(Effect.ignore(command({ type: "held", held }))), scope)),
    }
    let current: { sessionId: string; scope: Scope.CloseableScope; session: Followed } | undefined
    yield* host.noteShortfall(undefined)
    yield* each(
      Effect.fnUntraced(function* (report) {
        if (report.type !== "session" && report.type !== "session.end")
          return current?.session.onReport(controls, report)
        if (report.type === "session" && report.sessionId === current?.sessionId) return
        if (current) yield* Scope.close(current.scope, Exit.void)
        current = undefined
        if (report.type === "session.end") return
        const own = yield* Scope.fork(scope, ExecutionStrategy.sequential)
        const session = yield* Scope.extend(
          Effect.tap(hold(report), ({ control }) => control(controls)),
          own,
        )
        current = { sessionId: report.sessionId, scope: own, session }
      }),
    )
  })

  let entries = new Map<string, Entry>()
  const attendEntry = Effect.fnUntraced(function* (first: Entry) {
    const { sessionId, cwd } = first
    const session = yield* hold({ sessionId, cwd, title: titleOf(first) })
    for (let looks = 0, entry = entries.get(sessionId); entry; looks++, entry = entries.get(sessionId)) {
      yield* session.onEntry(entry)
      if (looks === LOOKS_FOR_MOD && !session.hasMod()) yield* host.noteShortfall(NO_MOD)
      yield* Effect.sleep(LOOK_EVERY)
    }
  }, Effect.scoped)

  const attending = yield* FiberMap.make<string>()
  const look = Effect.gen(function* () {
    // Of two terminals with one session, the busier speaks for it.
    const open = (yield* openSessions(host)).toSorted((a, b) => urgencyOf(a) - urgencyOf(b))
    entries = new Map(open.map((entry) => [entry.sessionId, entry]))
    for (const [id, entry] of entries) yield* FiberMap.run(attending, id, attendEntry(entry), { onlyIfMissing: true })
  })
  yield* look

  yield* servePlugins(host, { title: TITLE, hello: Schema.Unknown, message: Report }, attendMod)
  yield* host.route("ask", HookCall, (call) =>
    Effect.scoped(
      Effect.flatMap(hold({ sessionId: call.session_id, cwd: call.cwd }), (session) => session.onHook(call)),
    ),
  )
  yield* Effect.forever(Effect.delay(look, LOOK_EVERY))
})

export const isOpen = (place: DeskPlace, sessionId: string) =>
  Effect.map(openSessions(place), (entries) => entries.some((entry) => entry.sessionId === sessionId))
