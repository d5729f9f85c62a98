import { Address, Message } from "@untether/chat"
import { Cause, type Duration, Effect, Fiber, Runtime, Schema } from "effect"
import type { Command } from "../intake/command.ts"
import type { Hooks } from "../runs/hooks/extensions.ts"
import type { Feature } from "./feature.ts"

const QUICK = "10 seconds"

const Text = Schema.UndefinedOr(Schema.String)
const list = <A, I>(item: Schema.Schema<A, I>) => Schema.optional(Schema.Array(item))
const maybeStruct = <Fields extends Schema.Struct.Fields>(fields: Fields) => Schema.UndefinedOr(Schema.Struct(fields))

interface Rule {
  /** As much of the hook's result as the bridge relies on. */
  readonly gives: Schema.Schema.AnyNoContext
  readonly timeout?: Duration.DurationInput
  /** Its failure is a refusal for the person to read, not a fault. */
  readonly mayRefuse?: boolean
}

/** `beforeRun` may wait for as long as its run is wanted. */
const RULES = {
  prepare: { gives: maybeStruct({ message: Message }), timeout: "5 minutes", mayRefuse: true },
  onReply: {
    gives: Schema.Union(Schema.Literal("handled"), maybeStruct({ material: Schema.String })),
    timeout: "5 minutes",
    mayRefuse: true,
  },
  onPromptEdit: {
    gives: Schema.Union(Schema.Literal("handled"), maybeStruct({ whyNot: Schema.String })),
    timeout: "5 minutes",
    mayRefuse: true,
  },
  beforeRun: {
    gives: maybeStruct({
      note: Schema.optional(Schema.String),
      background: Schema.optional(Schema.String),
      maxCostUsd: Schema.optional(Schema.Number),
    }),
    mayRefuse: true,
  },
  onReport: { gives: Schema.Unknown, timeout: QUICK },
  garnish: {
    gives: maybeStruct({
      lines: list(Schema.Unknown),
      buttons: list(Schema.Array(Schema.Struct({ label: Schema.String }))),
    }),
    timeout: QUICK,
  },
  afterRun: { gives: Schema.Unknown, timeout: "5 minutes" },
  drop: { gives: Text, timeout: QUICK },
  running: {
    gives: Schema.Array(
      Schema.Struct({
        at: Address,
        text: Schema.String,
        messageIds: Schema.Array(Schema.String),
        cancel: Schema.declare(Effect.isEffect),
      }),
    ),
    timeout: QUICK,
  },
  scheduled: { gives: Schema.Array(Schema.Struct({ at: Address, text: Schema.String })), timeout: QUICK },
  summary: { gives: Text, timeout: QUICK },
} satisfies Record<Exclude<keyof Hooks, "briefing" | "needsSnapshots">, Rule>

const logFault = (part: string, cause: Cause.Cause<unknown>) =>
  Effect.logError(`A feature's \`${part}\` failed, and was passed over.`, cause)

const logged = <R>(part: string, effect: Effect.Effect<unknown, never, R>) =>
  Effect.catchAllCause(effect, (cause) => logFault(part, cause))

/** Most hooks end without waiting, and so are spared a timer and a race, a dozen times in each turn. */
const within = <A, E>(duration: Duration.DurationInput, hook: Effect.Effect<A, E>) =>
  Effect.acquireUseRelease(
    Effect.map(Effect.runtime(), (runtime) => Runtime.runFork(runtime, Effect.interruptible(hook))),
    (fiber) =>
      fiber.unsafePoll() ??
      Effect.timeoutFailCause(Effect.interruptible(Fiber.join(fiber)), {
        duration,
        onTimeout: () => Cause.die(new Error(`It took over ${duration}.`)),
      }),
    (fiber) => (fiber.unsafePoll() ? Effect.void : Fiber.interrupt(fiber)),
  )

/** Calls a hook that may throw, hang, or give something other than its type says. */
const call = <A, E>(name: keyof typeof RULES, hook: () => Effect.Effect<A, E> | undefined, fallback: A) => {
  const { gives, timeout, mayRefuse }: Rule = RULES[name]
  const checked = Effect.suspend(() => {
    const effect = hook() ?? Effect.succeed(fallback)
    return Effect.isEffect(effect) ? effect : Effect.dieMessage("It must return an Effect.")
  }).pipe(Effect.tap((result) => Effect.orDie(Schema.decodeUnknown(gives)(result))))
  return Effect.catchAllCause(
    timeout ? within(timeout, checked) : checked,
    (cause): Effect.Effect<A, E> =>
      mayRefuse && Cause.isFailure(cause) ? Effect.failCause(cause) : Effect.as(logFault(name, cause), fallback),
  )
}

/** The same for a part that gives its answer at once. */
const makeCallNow = Effect.map(
  Effect.runtime(),
  (runtime) =>
    <A>(part: string, ask: () => A, fallback: A): A =>
      Runtime.runSync(runtime)(
        Effect.catchAllCause(Effect.sync(ask), (cause) => Effect.as(logFault(part, cause), fallback)),
      ),
)

/** A command's handlers report their own failures to the chat. Its `listed` is asked by the menu and by `/help`. */
export const containCommand = (command: Command): Effect.Effect<Command> =>
  Effect.map(makeCallNow, (callNow) => ({
    ...command,
    listed: (config) => callNow("listed", () => command.listed?.(config) ?? true, false),
  }))

/** Whatever goes wrong in a feature, built in or not, is logged, and the rest goes on without it. */
export const containFeature = Effect.fnUntraced(function* (feature: Feature) {
  const own = yield* feature
  const callNow = yield* makeCallNow
  const { briefing, prepare, onReply, beforeRun, onReport, garnish, afterRun, drop, scheduled, summary } = own
  const contained: Effect.Effect.Success<Feature> & Record<keyof Hooks, unknown> = {
    commands: yield* Effect.forEach(own.commands ?? [], containCommand),
    chore: own.chore && logged("chore", own.chore),
    briefing:
      briefing &&
      ((config) => callNow("briefing", () => Schema.decodeUnknownSync(Text)(own.briefing?.(config)), undefined)),
    prepare: prepare && ((draft) => call("prepare", () => own.prepare?.(draft), draft)),
    onReply: onReply && ((about, arrival) => call("onReply", () => own.onReply?.(about, arrival), undefined)),
    onPromptEdit: own.onPromptEdit && ((edit) => call("onPromptEdit", () => own.onPromptEdit?.(edit), undefined)),
    needsSnapshots: own.needsSnapshots === true,
    beforeRun: beforeRun && ((run) => call("beforeRun", () => own.beforeRun?.(run), undefined)),
    onReport: onReport && ((run, report) => call("onReport", () => own.onReport?.(run, report), undefined)),
    garnish: garnish && ((run, result) => call("garnish", () => own.garnish?.(run, result), undefined)),
    afterRun: afterRun && ((run, result) => call("afterRun", () => own.afterRun?.(run, result), undefined)),
    drop: drop && ((command, place) => call("drop", () => own.drop?.(command, place), undefined)),
    running: own.running && ((chat) => call("running", () => own.running?.(chat), [])),
    scheduled: scheduled && ((chat) => call("scheduled", () => own.scheduled?.(chat), [])),
    summary: summary && ((chat) => call("summary", () => own.summary?.(chat), undefined)),
  }
  return contained
})
