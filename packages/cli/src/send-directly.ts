import { problem } from "@untether/bridge"
import { type RichText, splitText, Transport, type TransportError } from "@untether/chat"
import { layerTelegram } from "@untether/telegram"
import { Effect, Schedule } from "effect"
import { installation, readConfig } from "./installation.ts"
import { noticeFor } from "./notice.ts"
import { Shell } from "./shell.ts"

const RETRIES = Schedule.intersect(Schedule.exponential("250 millis"), Schedule.recurs(3))
const PART_WITHIN = "1 minute"

/** Sends a notice to Telegram with no bridge. It takes no updates, so it disturbs no program that polls the same bot. */
export const sendDirectly = Effect.fnUntraced(function* (configPath: string | undefined, text: string, alias?: string) {
  const { config } = yield* readConfig(yield* installation(configPath), { transport: "telegram" })
  if (!config.telegram) return yield* problem("No bot is set up. Run `untether --onboard`.")
  const { to, body } = yield* noticeFor(config, (yield* Shell).masked(text), alias)
  const { bot_token: token, api_base_url: apiBaseUrl, api_local: local } = config.telegram

  const sendAll = Effect.flatMap(Transport, (transport) => {
    const send = (chat: string, part: RichText): Effect.Effect<string, TransportError> =>
      transport.send({ chat }, { body: part }, { priority: "answer" }).pipe(
        Effect.retry({ schedule: RETRIES, while: ({ _tag }) => _tag === "Unreachable" }),
        // A group that has become a supergroup has a new id.
        Effect.catchTag("Refused", (refusal) =>
          refusal.movedTo && refusal.movedTo !== chat ? send(refusal.movedTo, part) : refusal,
        ),
      )
    return Effect.forEach(splitText(body, transport.limits), (part, index) =>
      send(to.chat, part).pipe(
        Effect.timeoutFail({
          duration: PART_WITHIN,
          onTimeout: () => problem(`Telegram did not take it in ${PART_WITHIN}.`),
        }),
        Effect.mapError(({ message }) =>
          problem(
            `${index === 0 ? "It was not sent" : "Only its start was sent"}, so try \`untether doctor\`. ${message}`,
          ),
        ),
      ),
    )
  })
  yield* Effect.provide(sendAll, layerTelegram({ token, apiBaseUrl, local }))
})
