import type { APIMethodParams, APIMethods } from "@gramio/types"
import { Unreachable } from "@untether/chat"
import { type Duration, Effect, Schema } from "effect"
import { BotApi } from "./bot-api.ts"
import { type CallError, floodWait } from "./errors.ts"

type Method = keyof APIMethods

const DEADLINES: Partial<Record<Method, Duration.DurationInput>> = {
  getUpdates: "35 seconds",
  sendDocument: "10 minutes",
  sendPhoto: "3 minutes",
}

/** A `--local` server answers these only once it has moved the whole file, of up to 2 GB. */
const LOCAL_DEADLINES: typeof DEADLINES = { ...DEADLINES, getFile: "30 minutes", sendDocument: "2 hours" }

export const tooSlow = () => new Unreachable({ message: "Telegram did not answer in time." })
export const unreadable = () => new Unreachable({ message: "The reply was not one from the Telegram Bot API." })

/** One call, within its deadline, with its result decoded. */
export const request = <M extends Method, A, I>(
  method: M,
  params: APIMethodParams<M>,
  result: Schema.Schema<A, I>,
): Effect.Effect<A, CallError, BotApi> =>
  Effect.flatMap(BotApi, (api) =>
    api.call(method, params).pipe(
      // The deadline must hold in a finalizer too.
      Effect.interruptible,
      Effect.timeoutFail({
        duration: (api.local ? LOCAL_DEADLINES : DEADLINES)[method] ?? "20 seconds",
        onTimeout: tooSlow,
      }),
      Effect.flatMap((reply) => Effect.mapError(Schema.decodeUnknown(result)(reply), unreadable)),
    ),
  )

/** Waits out flood limits, for the calls that belong to no chat's queue. */
export const patiently = <A, R>(call: Effect.Effect<A, CallError, R>): Effect.Effect<A, CallError, R> =>
  Effect.catchAll(call, (error) => {
    const wait = floodWait(error)
    return wait === undefined ? Effect.fail(error) : Effect.delay(patiently(call), wait)
  })
