import { Delivery, type Job, originOf } from "@untether/bridge/api"
import { duration, type Piece } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Clock, Effect } from "effect"
import { cancelButton } from "./waiting.ts"

export const configuredZone = Effect.flatMap(Configuration, ({ current }) =>
  Effect.map(current, ({ triggers }) => triggers.default_timezone),
)

/** `Mon, 4 Jan, 9:30 am AEDT`. With no `timeZone`, this machine's applies. */
export const clockTime = (at: number, timeZone: string | undefined): string =>
  new Date(at).toLocaleString("en-AU", {
    ...({ weekday: "short", day: "numeric", month: "short" } as const),
    ...({ hour: "numeric", minute: "2-digit", timeZone, timeZoneName: "short" } as const),
  })

/** Says when a scheduled job will run, with its Cancel button. A reply to this message means that job. */
export const confirmScheduled = Effect.fnUntraced(function* (
  job: Job,
  at: number,
  replyTo: string,
  wording: (when: string) => Piece,
) {
  const zone = yield* configuredZone
  // Rounded up, or `/at 1h` would be confirmed as 59m 59s.
  const seconds = Math.ceil((at - (yield* Clock.currentTimeMillis)) / 1000)
  const when = `in ${duration(seconds * 1000)}, on ${clockTime(at, zone)}`
  yield* (yield* Delivery).say(job.place.at, wording(when), {
    replyTo,
    silent: true,
    buttons: [[cancelButton(job.id)]],
    origin: originOf(job),
  })
})
