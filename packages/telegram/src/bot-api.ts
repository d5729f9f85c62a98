import { Context, type Effect, type Stream } from "effect"
import type { CallError } from "./errors.ts"

/** The wire to Telegram and no more: one attempt for each call, with no deadline. Tests put a fake here. */
export class BotApi extends Context.Tag("untether/BotApi")<
  BotApi,
  {
    readonly botId: string
    /** A self-hosted server that runs with `--local`. */
    readonly local?: boolean
    readonly call: (method: string, params: unknown) => Effect.Effect<unknown, CallError>
    /** The bytes at a `file_path` from `getFile`. */
    readonly file: (path: string) => Stream.Stream<Uint8Array, CallError>
  }
>() {}
