import { mkdir, writeFile } from "node:fs/promises"
import { dirname, resolve } from "node:path"
import {
  ActionDetail,
  type Capabilities,
  type Driver,
  defineEngine,
  EngineError,
  eventsOf,
  type Facilities,
  FailureKind,
  Level,
  type LevelSettings,
  makeTurns,
  makeWriteGate,
  type Prompt,
  type Reply,
  Request,
  type SessionOptions,
  type Settings,
  Usage,
  Waitable,
} from "@untether/core"
import { Clock, Deferred, Effect, FiberHandle, Schema } from "effect"
import { stepsOf, withoutSteps } from "./steps.ts"

/** A prompt that a scripted engine was given. */
export interface SeenTurn {
  readonly prompt: Prompt
  readonly settings: Settings
  readonly cwd: string
  readonly sessionId: string
}

export interface ScriptedOptions {
  readonly capabilities?: Partial<Capabilities>
  readonly facilities?: Facilities
  /** With false, it cannot take another level mid-turn. */
  readonly liveLevels?: boolean
  /** Its `bash` and `write` steps can be held, so that its prompt need not be. */
  readonly holdsWrites?: boolean
}

const ABLE: Capabilities = {
  ...{ levels: Level.literals, approvals: true, denyReason: true, questions: true, plans: true },
  ...{ steering: true, images: true, cost: true, instructions: true, fork: true },
}

const describeReply = (reply: Reply) =>
  reply._tag === "Answer"
    ? reply.answers.flat().join("+")
    : reply._tag === "Deny"
      ? `denied: ${reply.reason}`
      : "approved"

/**
 * An engine with no process, for testing what is built on the bridge. The prompt is its script:
 *
 * - `[[say: text]]` is the answer (`ok` by default); `[[results]]` answers with the replies to its requests, and
 *   `[[history]]` with the session's prompts.
 * - `[[bash: command]]` asks, unless the level is `full` or `sandbox`, and only pretends. `[[write: path | text]]` really writes.
 * - `[[aside: text]]` is said on the way, and `[[noReasoning]]` makes the model one with no reasoning levels.
 * - `[[drip: ms | piece | ...]]` writes one message, with that pause after each piece.
 * - `[[ask: question | option | ...]]` and `[[plan: text]]` are requests; `[[request: JSON]]` is any request, and
 *   `[[raise: JSON]]` one that is not waited on.
 * - `[[sleep: ms]]` waits on the Effect clock, `[[hang]]` until it is steered or interrupted.
 * - `[[fail: kind]]` fails the turn, `[[usage: JSON]]` sets its usage, and `[[action: JSON]]` reports any action.
 * - `[[later: ms | text]]` starts a turn by itself after this one, and `[[workLater: ms | text]]` one that uses a tool.
 */
export const scriptedEngine = (
  id = "scripted",
  { capabilities, facilities, liveLevels = true, holdsWrites = false }: ScriptedOptions = {},
) => {
  const events = eventsOf(id)
  const turns: Array<SeenTurn> = []
  const seen = new Waitable(turns)
  const note = (turn: SeenTurn) => {
    turns.push(turn)
    seen.touch()
  }
  /** Each session's prompts. Delete one, and the engine has forgotten it. */
  const sessions = new Map<string, { cwd: string; prompts: Array<string>; updatedAt: number }>()
  let counter = 0

  const open = Effect.fnUntraced(function* ({ cwd, resume, fork, settings: opening }: SessionOptions) {
    const stored = sessions.get(resume ?? "")
    if (resume !== undefined && !stored)
      return yield* new EngineError({ kind: "session-gone", message: "No such session." })
    const sessionId = resume === undefined || fork ? `${id}-${++counter}` : resume
    const prompts = fork ? [...(stored?.prompts ?? [])] : (stored?.prompts ?? [])
    const live = yield* makeTurns(id)
    const writes = makeWriteGate(() => Effect.succeed(holdsWrites))
    const working = yield* FiberHandle.make()
    const scope = yield* Effect.scope
    const waiting = new Map<string, Deferred.Deferred<Reply>>()

    const request = Effect.fnUntraced(function* (detail: Request) {
      const requestId = `request-${++counter}`
      const reply = yield* Deferred.make<Reply>()
      waiting.set(requestId, reply)
      yield* live.emit([events.begin(requestId, detail)])
      return describeReply(
        yield* Effect.ensuring(
          reply,
          Effect.sync(() => waiting.delete(requestId)),
        ),
      )
    })
    const report = (detail: ActionDetail, ok = true) => live.emit([events.finish(`action-${++counter}`, detail, ok)])
    const drip = Effect.fnUntraced(function* (pieces: ReadonlyArray<string>, pause: number) {
      const actionId = `action-${++counter}`
      let text = ""
      for (const piece of pieces) {
        text += piece
        yield* Effect.zipRight(live.emit([events.update(actionId, { kind: "text", text })]), Effect.sleep(pause))
      }
      yield* live.emit([events.finish(actionId, { kind: "text", text })])
    })

    const play = Effect.fnUntraced(function* (prompt: Prompt, settings: Settings) {
      prompts.push(withoutSteps(prompt.text))
      sessions.set(sessionId, { cwd, prompts, updatedAt: yield* Clock.currentTimeMillis })
      note({ prompt, settings, cwd, sessionId })
      const hasReasoning = !prompt.text.includes("[[noReasoning]]")
      yield* live.emit([
        events.started({ sessionId, model: settings.model, hasReasoning, mark: String(prompts.length - 1) }),
      ])
      const results: Array<string> = []
      let answer = "ok"
      let usage: Usage | undefined
      for (const { name, argument, first, rest } of stepsOf(prompt.text)) {
        const given = <A, I>(schema: Schema.Schema<A, I>) => Schema.decodeSync(Schema.parseJson(schema))(argument)
        const refusal = name === "bash" || name === "write" ? yield* writes.pass : undefined
        if (refusal !== undefined) results.push(refusal)
        else if (name === "say") answer = argument
        else if (name === "aside") yield* report({ kind: "text", text: argument })
        else if (name === "drip") yield* drip(rest, Number(first))
        else if (name === "results") answer = `results: ${results.join("; ")}`
        else if (name === "history") answer = `history: ${prompts.join("; ")}`
        else if (name === "sleep") yield* Effect.sleep(Number(argument))
        else if (name === "hang") return yield* Effect.never
        else if (name === "usage") usage = given(Usage)
        else if (name === "action") yield* report(given(ActionDetail))
        else if (name === "request") results.push(yield* request(given(Request)))
        else if (name === "raise") yield* live.emit([events.begin(`request-${++counter}`, given(Request))])
        else if (name === "plan") results.push(yield* request({ kind: "plan", text: argument }))
        else if (name === "ask")
          results.push(
            yield* request({
              kind: "question",
              questions: [{ text: first, options: rest.map((label) => ({ label })) }],
            }),
          )
        else if (name === "bash") {
          const approval = { kind: "approval", tool: "bash", access: "command", subject: argument } as const
          results.push(["full", "sandbox"].includes(inForce.level) ? "approved" : yield* request(approval))
          yield* report({ kind: "command", command: argument }, results.at(-1) === "approved")
        } else if (name === "write") {
          const path = resolve(cwd, first)
          yield* Effect.promise(() =>
            mkdir(dirname(path), { recursive: true }).then(() => writeFile(path, rest.join(" | "))),
          )
          yield* report({ kind: "files", changes: [{ path, change: "update" }] })
        } else if (name === "later" || name === "workLater") {
          const work = name === "later" ? [] : [events.finish("own", { kind: "command", command: "make" })]
          const own = live.emit([events.started({ sessionId }), ...work, events.done({ answer: rest.join(" | ") })])
          yield* Effect.forkIn(Effect.delay(own, Number(first)), scope)
        } else if (name === "fail") {
          const kind = Schema.decodeUnknownSync(FailureKind)(first)
          const resetsAt = rest[0] === undefined ? undefined : Number(rest[0])
          return yield* live.emit([events.failed({ kind, message: `The script says ${kind}.`, resetsAt }, { usage })])
        }
      }
      yield* live.emit([events.done({ answer, usage })])
    })

    let inForce = opening
    const start = (prompt: Prompt) => FiberHandle.run(working, Effect.interruptible(play(prompt, inForce)))
    return {
      run: (prompt: Prompt, settings = opening) =>
        live.run(
          Effect.suspend(() => {
            inForce = settings
            return start(prompt)
          }),
        ),
      holdWrites: writes.holdWrites,
      unprompted: live.unprompted,
      respond: (requestId: string, reply: Reply) =>
        live.settle(requestId, reply, () => {
          const asked = waiting.get(requestId)
          return asked ? Deferred.succeed(asked, reply) : Effect.void
        }),
      // As a real engine does, it reads a steer only once its request has been answered.
      steer: (prompt: Prompt) =>
        Effect.tap(live.active, (active) => {
          if (!active) return Effect.void
          return waiting.size > 0
            ? Effect.sync(() => note({ prompt, settings: inForce, cwd, sessionId }))
            : start(prompt)
        }),
      setLevel: (wanted: LevelSettings) =>
        Effect.sync(() => {
          if (liveLevels) inForce = { ...inForce, ...wanted }
          return liveLevels
        }),
      interrupt: Effect.zipRight(FiberHandle.clear(working), live.emit([events.cancelled()])),
      reusable: () => Effect.succeed(prompts.length === 0 || sessions.has(sessionId)),
    }
  })

  const list: Driver["sessions"] = (directory, limit) =>
    Effect.sync(() =>
      [...sessions]
        .filter(([, { cwd }]) => cwd === directory)
        .map(([sessionId, { prompts, updatedAt }]) => ({ id: sessionId, title: prompts[0] ?? "", updatedAt }))
        .reverse()
        .sort((a, b) => b.updatedAt - a.updatedAt)
        .slice(0, limit),
    )

  const copySession: Driver["copySession"] = (_cwd, { sessionId, mark }) =>
    Effect.suspend(() => {
      const stored = sessions.get(sessionId)
      if (!stored) return new EngineError({ kind: "session-gone", message: "No such session." })
      const copy = `${id}-${++counter}`
      sessions.set(copy, { ...stored, prompts: stored.prompts.slice(0, Number(mark)) })
      return Effect.succeed(copy)
    })

  const engine = defineEngine({
    id,
    title: id,
    capabilities: { ...ABLE, ...capabilities },
    resume: { line: (sessionId) => `${id} --resume ${sessionId}`, pattern: new RegExp(`${id} --resume (\\S+)`) },
    options: Schema.Struct({ model: Schema.optional(Schema.String) }),
    make: ({ model }) =>
      Effect.succeed({
        open,
        sessions: list,
        copySession,
        defaults: { model },
        checkSandbox: Effect.void,
        ...facilities,
      }),
  })
  /** Waits until it has been given this many prompts. */
  const prompted = (count: number) => Effect.asVoid(seen.until(({ length }) => length >= count))
  return { engine, turns, sessions, prompted }
}
