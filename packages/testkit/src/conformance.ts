import assert from "node:assert/strict"
import { existsSync } from "node:fs"
import {
  type Action,
  type ActionDetail,
  type Capabilities,
  type Engine,
  isRequest,
  type Level,
  makeRunner,
  Reply,
  type RunEvent,
  type Runner,
  type Session,
  type SessionMark,
} from "@untether/core"
import { Effect, type Scope, Stream } from "effect"
import { assertLawful } from "./contract.ts"
import { readRecording, replay } from "./replay.ts"

type Reaction = (action: Action) => Effect.Effect<unknown> | undefined
export type Open = (given?: { level?: Level; resume?: string }) => Effect.Effect<Session, never, Scope.Scope>
type Copy = (before: SessionMark) => ReturnType<NonNullable<Runner["copySession"]>>

/** A runner's `copySession` in one directory, if it has that. */
export const copyIn = ({ copySession }: Runner, cwd: string): Copy | undefined =>
  copySession && ((before) => copySession(cwd, before))

/** Runs one turn, and reacts to the first action that `react` has an answer for. */
const turn = Effect.fnUntraced(function* (session: Session, text: string, react?: Reaction) {
  const events: Array<RunEvent> = []
  let reaction: Effect.Effect<unknown> | undefined
  yield* Stream.runForEach(session.run({ text }), (event) => {
    events.push(event)
    if (reaction || event._tag !== "Action") return Effect.void
    reaction = react?.(event)
    return reaction ?? Effect.void
  })
  const end = assertLawful(events)
  assert.ok(!react || reaction, `The awaited action never came. ${end.failure?.message ?? ""}`)
  const finished = (kind: ActionDetail["kind"]) =>
    events.flatMap((event) =>
      event._tag === "Action" && event.phase === "completed" && event.detail.kind === kind ? [event] : [],
    )
  return { end, finished }
})

const answered = (session: Session, text: string, answer: string, react?: Reaction) =>
  Effect.tap(turn(session, text, react), ({ end }) => {
    assert.equal(end.outcome, "done", end.failure?.message)
    assert.ok(end.answer.includes(answer), `Expected "${answer}" in the answer "${end.answer}"`)
    assert.ok(end.sessionId, "Completed must carry the session id")
  })

const gives = (effect: Effect.Effect<boolean>, expected: boolean, message: string) =>
  Effect.map(effect, (actual) => assert.equal(actual, expected, message))

const duringCommand =
  (effect: Effect.Effect<unknown>): Reaction =>
  ({ detail, phase }) =>
    detail.kind === "command" && phase === "started" ? effect : undefined

const settles = (kind: ActionDetail["kind"], level: Level, text: string, sign: string, reply: Reply) =>
  Effect.fnUntraced(function* (open: Open) {
    const session = yield* open({ level })
    const { finished } = yield* answered(session, text, "Done.", ({ id, detail }) => {
      if (!isRequest(detail)) return
      assert.equal(detail.kind, kind)
      assert.ok(JSON.stringify(detail).includes(sign), `The request must show "${sign}"`)
      return Effect.zipRight(
        gives(session.respond(id, reply), true, "An open request must take a reply"),
        gives(session.respond(id, reply), false, "A request must be settled only once"),
      )
    })
    assert.deepEqual(
      finished(kind).map(({ ok }) => ok),
      [reply._tag !== "Deny"],
    )
  })

interface Scenario {
  /** It is left out for an engine that has no recording of it. */
  readonly optional?: boolean
  readonly needs?: keyof Capabilities
  readonly check: (open: Open, engine: Engine, copy: Copy | undefined) => Effect.Effect<unknown, never, Scope.Scope>
}

const UNKNOWN_SESSION = "00000000-0000-4000-8000-000000000000"
export const FINDINGS = "One is wrong.\nTwo is right."
export const RECALL = "Repeat my prompts."
const TOUCH = "Run `touch made.txt`, then say: Done."

const SCENARIOS: Readonly<Record<string, Scenario>> = {
  answer: {
    check: Effect.fnUntraced(function* (open, { capabilities, resume }) {
      const { end } = yield* answered(yield* open(), "Say: Hello.", "Hello.")
      if (capabilities.cost) assert.equal(typeof end.usage?.costUsd, "number")
      if (resume && end.sessionId)
        assert.equal(resume.line(end.sessionId).match(resume.pattern)?.slice(1).find(Boolean), end.sessionId)
    }),
  },
  tools: {
    check: Effect.fnUntraced(function* (open) {
      const { finished } = yield* answered(yield* open(), "Run `echo hi`, write a.txt, then say: Done.", "Done.")
      assert.ok(finished("command").some(({ ok, detail }) => ok && JSON.stringify(detail).includes("echo hi")))
      assert.ok(finished("files").some(({ ok, detail }) => ok && JSON.stringify(detail).includes("a.txt")))
    }),
  },
  talkative: {
    optional: true,
    check: Effect.fnUntraced(function* (open) {
      const { end, finished } = yield* answered(yield* open(), "Report as you go, then say: Done.", "Done.")
      assert.deepEqual(end.messages, [{ text: "Looking.", narration: true }, { text: FINDINGS }, { text: "Done." }])
      assert.equal(finished("command").filter(({ ok }) => ok).length, 3)
    }),
  },
  "two-turns": {
    check: Effect.fnUntraced(function* (open) {
      const session = yield* open()
      const first = yield* answered(session, "Say: One.", "One.")
      const second = yield* answered(session, "Say: Two.", "Two.")
      assert.equal(second.end.sessionId, first.end.sessionId)
      assert.ok(!second.end.answer.includes("One."), "An answer must not repeat the turn before")
    }),
  },
  resume: {
    check: Effect.fnUntraced(function* (open) {
      const first = yield* Effect.scoped(Effect.flatMap(open(), (session) => answered(session, "Say: One.", "One.")))
      const second = yield* answered(yield* open({ resume: first.end.sessionId }), "Say: Two.", "Two.")
      assert.equal(second.end.sessionId, first.end.sessionId)
      assert.ok(!second.end.answer.includes("One."), "An answer must not repeat the history")
    }),
  },
  copy: {
    optional: true,
    check: Effect.fnUntraced(function* (open, _engine, copy) {
      if (!copy) return
      const session = yield* open()
      const first = yield* answered(session, "Say: One.", "One.")
      const { sessionId = "", mark } = (yield* answered(session, "Say: Two.", "Two.")).end
      assert.ok(mark !== undefined && mark !== first.end.mark, "Each turn must have a mark of its own")
      yield* answered(session, "Say: Three.", "Three.")
      const id = yield* Effect.orDie(copy({ sessionId, mark }))
      assert.notEqual(id, sessionId)
      const { end } = yield* answered(yield* open({ resume: id }), RECALL, "One.")
      assert.equal(end.sessionId, id)
      assert.doesNotMatch(end.answer, /Two|Three/, "A copy must end before the marked turn")
      yield* answered(session, RECALL, "Three.")
    }),
  },
  "session-gone": {
    check: Effect.fnUntraced(function* (open) {
      const { end } = yield* turn(yield* open({ resume: UNKNOWN_SESSION }), "Say: Hello.")
      assert.equal(end.failure?.kind, "session-gone", end.failure?.message)
    }),
  },
  error: {
    check: Effect.fnUntraced(function* (open) {
      const { end } = yield* turn(yield* open(), "Say: Hello.")
      assert.equal(end.failure?.kind, "login", end.failure?.message)
    }),
  },
  cancel: {
    check: Effect.fnUntraced(function* (open) {
      const session = yield* open()
      const { end } = yield* turn(session, "Run `sleep 30`.", duringCommand(session.interrupt))
      assert.equal(end.outcome, "cancelled", end.failure?.message)
    }),
  },
  "approval-allowed": {
    needs: "approvals",
    check: settles("approval", "ask", TOUCH, "touch made.txt", Reply.Approve({})),
  },
  "approval-denied": {
    needs: "approvals",
    check: settles("approval", "ask", TOUCH, "touch made.txt", Reply.Deny({ reason: "Not now." })),
  },
  question: {
    needs: "questions",
    check: settles(
      "question",
      "ask",
      "Ask: Red or Blue? Then say: Done.",
      "Blue",
      Reply.Answer({ answers: [["Blue"]] }),
    ),
  },
  plan: {
    needs: "plans",
    check: settles("plan", "plan", "Plan: Step one. Then say: Done.", "Step one", Reply.Approve({})),
  },
  steer: {
    needs: "steering",
    check: Effect.fnUntraced(function* (open) {
      const session = yield* open()
      const steer = session.steer({ text: "Say: Steered." })
      yield* answered(session, "Run `sleep 1`.", "Steered.", duringCommand(gives(steer, true, "It must go in")))
      yield* gives(steer, false, "There is no turn to steer once it has ended")
    }),
  },
}

/** The scenarios that an engine's capabilities call for, by name. */
export const scenariosOf = (engine: Engine) =>
  Object.entries(SCENARIOS).filter(([, { needs }]) => !needs || engine.capabilities[needs])

/**
 * The checks that every engine must pass, chosen by its capabilities. Each plays `<name>.jsonl` from `recordings` (a
 * folder's URL, ending in a slash), and all that the recording expects must be sent. The directory is `/project`, and
 * the level is the engine's highest unless one is named.
 *
 * | Name | What the recording holds |
 * |---|---|
 * | `answer` | The answer `Hello.`, with a cost if the engine declares `cost` |
 * | `tools` | The command `echo hi`, a write to `a.txt`, then `Done.` |
 * | `talkative`, if you have it | Thinking; `Looking.`; two commands at once; `One is wrong.\nTwo is right.`; a command; `Done.` |
 * | `two-turns` | `One.`, then `Two.` in the same session |
 * | `resume` | `One.`; the session is closed and resumed by the same runner; `Two.` |
 * | `copy`, if you have it | `One.`, `Two.` and `Three.`; a copy from before the second is resumed and repeats its prompts; so does the original |
 * | `session-gone` | A resume of `00000000-0000-4000-8000-000000000000`, which does not exist |
 * | `error` | The provider answers 401 |
 * | `cancel` | A command starts, and is interrupted |
 * | `approval-allowed`, `approval-denied` | At `ask`: one request, for `touch made.txt`, then `Done.` The reason for denying is `Not now.` |
 * | `question` | At `ask`: one question, answered with its option `Blue`, then `Done.` |
 * | `plan` | At `plan`: a plan that holds `Step one`, approved, then `Done.` |
 * | `steer` | A command starts, a prompt is steered in, and the answer holds `Steered.` |
 *
 * @example
 * for (const { name, check } of conformance(engine, new URL("recordings/", import.meta.url))) it.live(name, () => check)
 */
export const conformance = (
  engine: Engine,
  recordings: URL,
  { options, machine }: { readonly options?: unknown; readonly machine?: Parameters<typeof replay>[1] } = {},
): ReadonlyArray<{ readonly name: string; readonly check: Effect.Effect<void> }> =>
  scenariosOf(engine)
    .filter(([name, { optional }]) => !optional || existsSync(new URL(`${name}.jsonl`, recordings)))
    .map(([name, scenario]) => ({
      name,
      check: Effect.gen(function* () {
        const { host, awaited } = yield* replay(readRecording(new URL(`${name}.jsonl`, recordings)), machine)
        const runner = yield* Effect.orDie(makeRunner(engine, { host, options }))
        const open: Open = ({ resume, level = engine.capabilities.levels.at(-1) ?? "full" } = {}) =>
          runner.open({ cwd: "/project", resume, settings: { level } })
        const unsent = () => new Error(`The recording still waits for: ${awaited().join(", ") || "nothing"}`)
        yield* Effect.scoped(scenario.check(open, engine, copyIn(runner, "/project"))).pipe(
          Effect.timeoutFail({ duration: "20 seconds", onTimeout: unsent }),
          Effect.orDie,
        )
        if (awaited().length > 0) throw unsent()
      }).pipe(Effect.scoped),
    }))
