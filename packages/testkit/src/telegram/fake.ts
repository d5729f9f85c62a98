import { Unreachable } from "@untether/chat"
import { BotApi } from "@untether/telegram/bot-api"
import { ApiError, type CallError } from "@untether/telegram/errors"
import { Deferred, Effect, FiberId, Layer, Predicate, Record, Schema, Stream } from "effect"
import { methodsOf } from "./methods.ts"
import { bad } from "./rules.ts"
import { type UserSide, userSide } from "./user.ts"
import { BOT, type ChatInfo, OWNER, World } from "./world.ts"

export interface Call {
  readonly method: string
  readonly params: Readonly<Record<string, unknown>>
  /** By the fake's clock. */
  readonly at: number
  error?: CallError
}

/** `drop` loses the call. `lose-reply` lets it take effect, and loses the answer. `hang` never answers. */
export type Fault = "drop" | "lose-reply" | "hang" | CallError

const Poll = Schema.Struct({
  offset: Schema.optional(Schema.Number),
  limit: Schema.optional(Schema.Number),
  timeout: Schema.optional(Schema.Number),
})

const notFound = () => new ApiError({ code: 404, message: "Not Found" })
const dropped = () => new Unreachable({ message: "The connection was dropped." })

/** Only a call with a file waits on a promise, so all others keep in step with a test clock. */
const readUpload = (value: unknown) =>
  value instanceof File
    ? Effect.promise(async () => ({ name: value.name, bytes: new Uint8Array(await value.arrayBuffer()) }))
    : Effect.succeed(value)

/**
 * A strict Bot API in memory. It refuses what Telegram refuses (lengths, entities, flood limits, missing targets),
 * records every call, and takes its time from the `Clock` that it is made under.
 */
export const makeFakeTelegram = Effect.fnUntraced(function* ({ privateTopics = false } = {}) {
  const clock = yield* Effect.clock
  const world = new World(() => clock.unsafeCurrentTimeMillis())
  const methods = methodsOf(world, privateTopics)
  const calls: Array<Call> = []
  let faultOf: (call: Call) => Fault | undefined = () => undefined
  let newestPoll = 0

  let nextChange = Deferred.unsafeMake<void>(FiberId.none)
  const changed = Effect.sync(() => {
    const waited = nextChange
    nextChange = Deferred.unsafeMake(FiberId.none)
    Deferred.unsafeDone(waited, Effect.void)
  })
  const until = <A>(probe: () => A | undefined | false): Effect.Effect<A> =>
    Effect.suspend(() => {
      const found = probe()
      return found === undefined || found === false ? Effect.zipRight(nextChange, until(probe)) : Effect.succeed(found)
    })

  const getUpdates = Effect.fnUntraced(function* (params: unknown) {
    const poll = yield* Effect.mapError(Schema.decodeUnknown(Poll)(params), (error) => bad(error.message))
    const { offset = 0, limit = 100, timeout = 0 } = poll
    const { updates } = world
    // Telegram ignores an offset far past the end of its queue.
    if (offset <= (updates.at(-1)?.update_id ?? 0) + 10)
      world.updates = offset < 0 ? updates.slice(offset) : updates.filter(({ update_id }) => update_id >= offset)
    const mine = ++newestPoll
    yield* changed
    const ready = () => world.updates.length > 0 || newestPoll !== mine
    if (!ready() && timeout > 0) yield* Effect.withClock(Effect.timeoutOption(until(ready), timeout * 1000), clock)
    if (newestPoll === mine) return world.updates.slice(0, limit)
    return yield* new ApiError({ code: 409, message: "Conflict: terminated by other getUpdates request" })
  })

  const perform = ({ method, params }: Call): Effect.Effect<unknown, CallError> => {
    if (method === "getUpdates") return getUpdates(params)
    const run = methods[method]
    if (!run) return Effect.fail(notFound())
    return Effect.try({ try: () => structuredClone(run(params)), catch: (error) => error }).pipe(
      Effect.catchAll((error) => (error instanceof ApiError ? Effect.fail(error) : Effect.die(error))),
    )
  }

  const suffer = (call: Call, fault: Fault | undefined): Effect.Effect<unknown, CallError> => {
    if (fault === undefined) return perform(call)
    if (fault === "hang") return Effect.zipRight(changed, Effect.never)
    if (fault === "lose-reply") return Effect.zipRight(Effect.ignore(perform(call)), Effect.fail(dropped()))
    return Effect.fail(fault === "drop" ? dropped() : fault)
  }

  const handle = Effect.fnUntraced(function* (method: string, given: unknown) {
    const params = yield* Effect.all(Record.map(Predicate.isRecord(given) ? given : {}, readUpload))
    const call: Call = { method, params, at: world.now() }
    calls.push(call)
    return yield* suffer(call, faultOf(call)).pipe(
      Effect.tapError((error) => Effect.sync(() => Object.assign(call, { error }))),
      Effect.ensuring(changed),
    )
  })

  const file = (path: string): Effect.Effect<Uint8Array, CallError> =>
    Effect.mapError(Effect.fromNullable(world.files.get(path)), notFound)

  return {
    /** Goes under `layerTransport`. */
    layer: Layer.succeed(BotApi, {
      botId: String(BOT.id),
      call: handle,
      file: (path) => Stream.fromEffect(file(path)),
    }),
    handle,
    file,
    calls,
    /** Waits until `probe` gives something, looking again whenever anything happens. */
    until,
    /** From now on, `choose` is asked about each call. */
    inject: (choose: (call: Call) => Fault | undefined) => {
      faultOf = choose
    },
    /** Queues a raw update, however malformed. */
    push: (update: object) =>
      Effect.zipRight(
        Effect.sync(() => world.push(update)),
        changed,
      ),
    /** Keeps a file, for a message to carry. */
    store: (bytes: Uint8Array, name?: string) => world.store(bytes, name),
    /** A positive id is a private chat, and a negative one a supergroup with the bot and the owner as admins. */
    chat: (id: number, info: Partial<ChatInfo> = {}): UserSide => {
      const chat = world.chats.get(id) ?? {
        info: { id, type: id > 0 ? "private" : "supergroup", ...info },
        messages: new Map(),
        topics: new Map(),
        admins: new Map(id > 0 ? [] : [BOT, OWNER].map((user) => [user.id, true])),
      }
      world.chats.set(id, chat)
      return userSide(world, changed, chat)
    },
  }
})
export type FakeTelegram = Effect.Effect.Success<ReturnType<typeof makeFakeTelegram>>
