// The worker's end of a plugin's link. It is HTTP with long polls, since that is all that a Claude Code mod has.
import { randomUUID } from "node:crypto"
import { type DeskHost, type EngineError, engineError, makeCorrelator, makeDecoder, Waitable } from "@untether/core"
import { Clock, Effect, Exit, FiberMap, Mailbox, Option, Schema, type Scope } from "effect"
import { POLL_MILLIS } from "./client.ts"

/** A terminal that has not called for this long has been suspended, or has hung. */
const SILENT_MILLIS = POLL_MILLIS + 15_000
const MOST_LINKS = 200

const key = Schema.String
const Done = Schema.Struct({
  key,
  id: Schema.Number,
  ok: Schema.optional(Schema.Boolean),
  error: Schema.optional(Schema.String),
})

export interface PluginLink<Hello, Message> {
  readonly hello: Hello
  /** Has the plugin do something. False if it was too late for that. */
  readonly command: (command: object) => Effect.Effect<boolean, EngineError>
  /** Handles its reports in order, for as long as it lasts. */
  readonly each: <R>(handle: (message: Message) => Effect.Effect<unknown, never, R>) => Effect.Effect<never, never, R>
}

interface Forms<Hello, HelloIn, Message, MessageIn> {
  readonly title: string
  readonly hello: Schema.Schema<Hello, HelloIn>
  readonly message: Schema.Schema<Message, MessageIn>
}

/** Runs `attend` for each plugin, from its greeting until it goes. A link has no say over any other. */
export const servePlugins = Effect.fnUntraced(function* <Hello, HelloIn, Message, MessageIn>(
  { route }: DeskHost,
  forms: Forms<Hello, HelloIn, Message, MessageIn>,
  attend: (link: PluginLink<Hello, Message>) => Effect.Effect<unknown, never, Scope.Scope>,
) {
  const decode = makeDecoder(forms.message, `${forms.title}'s terminal`)
  const attending = yield* FiberMap.make<string>()

  const makeLink = Effect.gen(function* () {
    const reports = yield* Mailbox.make<unknown>()
    const state = new Waitable({ commands: [] as Array<object>, polls: 0, gone: false })
    const correlator = yield* makeCorrelator<number, EngineError>(`${forms.title}'s terminal`, (count) => count)
    return { reports, state, correlator }
  })
  type Link = Effect.Effect.Success<typeof makeLink>
  const links = new Map<string, Link>()

  const leave = ({ state }: Link) => Effect.sync(() => state.set({ ...state.value, gone: true }))

  const untilSilent = Effect.fnUntraced(function* ({ state }: Link) {
    for (let seen = -1; seen !== state.value.polls; ) {
      seen = state.value.polls
      yield* Effect.sleep(SILENT_MILLIS)
    }
  })

  const live = Effect.fnUntraced(function* (name: string, hello: Hello, ready: Effect.Latch) {
    const link = yield* Effect.acquireRelease(
      Effect.tap(makeLink, (made) => void links.set(name, made)),
      () => Effect.sync(() => links.delete(name)),
    )
    yield* ready.open
    const { reports, state, correlator } = link
    const queue = (command: object) => (id: number) =>
      Effect.map(Clock.currentTimeMillis, (now) => {
        state.value.commands.push({ ...command, id, expires: now + SILENT_MILLIS })
        state.touch()
      })
    const attended = attend({
      hello,
      command: (command) => correlator.request("a command", queue(command), Schema.Boolean),
      each: (handle) =>
        Effect.flatMap(Effect.orDie(reports.take), decode).pipe(
          Effect.flatMap(Option.match({ onNone: () => Effect.void, onSome: handle })),
          Effect.catchAllDefect(Effect.logError),
          Effect.forever,
        ),
    })
    yield* Effect.raceAll([Effect.scoped(attended), state.until(({ gone }) => gone), untilSilent(link)])
  }, Effect.scoped)

  /** A plugin that is not known greets the worker afresh. */
  const known =
    <A extends { readonly key: string }, B extends object>(handle: (link: Link, body: A) => Effect.Effect<B>) =>
    (body: A): Effect.Effect<object> => {
      const link = links.get(body.key)
      return link ? handle(link, body) : Effect.succeed({})
    }
  const heard = Effect.as({ known: true })

  const next = (link: Link) =>
    Effect.gen(function* () {
      const { state } = link
      state.value.polls++
      const news = state.until(({ commands, gone }) => gone || commands.length > 0)
      yield* Effect.timeoutOption(news, POLL_MILLIS)
      return { commands: state.value.commands.splice(0) }
    }).pipe(Effect.onInterrupt(() => leave(link)))

  const greet = Effect.fnUntraced(function* (hello: Hello) {
    if (links.size >= MOST_LINKS) return {}
    const name = randomUUID()
    const ready = yield* Effect.makeLatch()
    yield* FiberMap.run(attending, name, Effect.interruptible(live(name, hello, ready)))
    return yield* Effect.as(ready.await, { key: name })
  })

  const Keyed = Schema.Struct({ key })
  yield* route("hello", forms.hello, greet)
  yield* route("next", Keyed, known(next))
  yield* route(
    "bye",
    Keyed,
    known((link) => heard(leave(link))),
  )
  yield* route(
    "report",
    Schema.Struct({ key, messages: Schema.Array(Schema.Unknown) }),
    known(({ reports }, { messages }) => heard(reports.offerAll(messages))),
  )
  yield* route(
    "done",
    Done,
    known(({ correlator }, { id, ok = false, error }) => {
      const refusal = () => Exit.fail(engineError(`The terminal refused this: ${error}`))
      return heard(correlator.settle(id, error === undefined ? Exit.succeed(ok) : refusal()))
    }),
  )
})

/** For a command that the terminal must take. */
export const taken = (sent: Effect.Effect<boolean, EngineError>): Effect.Effect<void, EngineError> =>
  Effect.flatMap(sent, (ok) => (ok ? Effect.void : engineError("The terminal did not take this. Send it again.")))
