import { expect, it } from "@effect/vitest"
import { eventsOf } from "@untether/core"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { Array as Arr, FastCheck as fc, Schema } from "effect"
import { cardId } from "../../src/requests/open-request.ts"
import { RunState } from "../../src/runs/state/state.ts"
import { Input, type Step } from "../../src/runs/step/messages.ts"
import { step } from "../../src/runs/step/step.ts"
import { Resolved } from "../../src/settings/resolve.ts"

const events = eventsOf("scripted")
const { capabilities } = scriptedEngine().engine
const Stored = Schema.parseJson(RunState)
const chosen = {
  settings: Schema.decodeSync(Resolved)({}),
  allowance: { permissions: "edits", strict: false, askEdits: false },
} as const
const approval = { kind: "approval", tool: "bash", access: "command", subject: "make" } as const

const queued: RunState = {
  phase: "queued",
  requests: [],
  job: {
    ...{ id: "run", engine: "scripted", directory: "/app", prompt: { text: "go" } },
    ...{ place: { at: { chat: "1" }, chatKind: "private" }, session: { _tag: "New" } },
  },
}

const turnId = (state: RunState) => state.turn?.id ?? "none"
const ended = (event: ReturnType<typeof events.done>) => (state: RunState) =>
  Input.TurnEnded({
    turnId: turnId(state),
    event,
    limit: undefined,
    retries: { cutOff: 1, streamIdle: 0 },
    capabilities,
  })
const tap = (action: string) => (state: RunState) =>
  Input.Answered({ cardId: state.requests.map(cardId).at(-1) ?? "", gesture: { action } })

/** What a run's own tasks would report next. */
const onward = (state: RunState, at: number): Input => {
  if (state.phase === "queued") return state.steering ? Input.SteerEnded({ outcome: "refused" }) : Input.Admitted()
  if (!state.turn) return Input.Prepared({ notes: [], maxCostUsd: undefined })
  if (state.turn.sent === undefined) return Input.TurnOpened({ ...chosen, turnId: turnId(state), now: at })
  return Input.Acted({
    turnId: turnId(state),
    seq: at,
    event: events.begin(`r${at}`, approval),
    token: `t${at}`,
    granted: false,
  })
}

const move = fc.oneof(
  { weight: 12, arbitrary: fc.constant(onward) },
  { weight: 4, arbitrary: fc.constantFrom(tap("yes"), tap("no")) },
  { weight: 3, arbitrary: fc.constant(() => Input.Entered()) },
  { weight: 2, arbitrary: fc.constant(() => Input.Amended({ prompt: { text: "more" }, typed: undefined })) },
  { weight: 1, arbitrary: fc.constant(() => Input.SteerAimed({ runId: "other", turnId: "other/1", sessionId: "s" })) },
  { weight: 1, arbitrary: fc.constant(() => Input.Stopped({ reason: { outcome: "cancelled" } })) },
  {
    weight: 3,
    arbitrary: fc.constantFrom(
      ended(events.done({ answer: "ok" })),
      ended(events.failed({ kind: "cut-off", message: "Cut off." })),
    ),
  },
)

const play = (moves: ReadonlyArray<(state: RunState, at: number) => Input>) => {
  let state = queued
  return moves.map((next, at): Step & { readonly before: RunState; readonly input: Input } => {
    const input = next(state, at + 1)
    // A restart has only what was stored.
    const before = input._tag === "Entered" ? Schema.decodeSync(Stored)(Schema.encodeSync(Stored)(state)) : state
    const taken = step(before, input)
    state = taken.state
    return { ...taken, before, input }
  })
}

const always = (check: (steps: ReturnType<typeof play>) => void) =>
  fc.assert(
    fc.property(fc.array(move, { maxLength: 30, size: "max" }), (moves) => check(play(moves))),
    { seed: 1, numRuns: 300 },
  )

it("no turn is given a prompt twice, nor any after a stop, however often the bridge restarts", () =>
  always((steps) => {
    const sends = steps.filter(({ tasks }) => tasks?.some((task) => task._tag === "FollowTurn" && !task.resumed))
    const ids = sends.map(({ state }) => state.turn?.id)
    expect(ids).toEqual(Arr.dedupe(ids))
    expect(sends.filter(({ before }) => before.stop)).toEqual([])
  }))

it("a run that has finished never changes, and leaves no request open", () =>
  always((steps) => {
    for (const { before, state, writes = [] } of steps.filter(({ before }) => before.phase === "finished"))
      expect([state, state.requests, writes]).toEqual([before, [], []])
  }))

it("a request gets one reply, whatever is tapped afterwards", () =>
  always((steps) => {
    const replies = steps.flatMap(({ tasks = [] }) =>
      tasks.flatMap((task) => (task._tag === "Respond" ? task.open : [])),
    )
    for (const given of Object.values(Arr.groupBy(replies, ({ id }) => id)))
      expect(Arr.dedupe(given.map(({ reply }) => reply?._tag))).toHaveLength(1)
  }))

it("an event that is replayed has no effect", () =>
  always((steps) => {
    for (const { state, input } of steps.filter(({ input }) => input._tag === "Acted"))
      expect(step(state, input)).toEqual({ state })
  }))
