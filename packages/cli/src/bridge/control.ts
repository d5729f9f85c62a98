import { Delivery, Machines, type RunningBridge } from "@untether/bridge"
import { Configuration } from "@untether/config"
import { wholeOverview } from "@untether/features"
import { MachineError } from "@untether/machine"
import { Context, Effect, Option } from "effect"
import { noticeFor } from "../notice.ts"
import { Shell } from "../shell.ts"
import type { Control } from "../worker/control.ts"

/** A script is not kept waiting through an outage, since the message is stored by then. */
const SENT_WITHIN = "15 seconds"
const REFUSED = "The chat refused the message. The bridge's log says why, and `untether doctor` checks the chat."

const forCaller = Effect.mapError(({ message }: { readonly message: string }) => new MachineError({ message }))

const notify = Effect.fnUntraced(function* ({ text, project }: Parameters<Control["Notify"]>[0]) {
  const notice = yield* noticeFor(yield* (yield* Configuration).current, text, project)
  const sent = yield* Effect.timeoutOption(yield* (yield* Delivery).post(notice), SENT_WITHIN)
  if (Option.isNone(sent)) return "kept" as const
  return sent.value.length > 0 ? ("sent" as const) : yield* new MachineError({ message: REFUSED })
})

/** What `untether restart`, `status`, `notify` and `desk` ask of a running bridge. */
export const controlOf = ({ services }: RunningBridge, restart: Effect.Effect<void, { readonly message: string }>) =>
  Effect.map(
    Shell,
    ({ pid, version }): Control => ({
      Restart: () => forCaller(restart),
      Status: () => Effect.map(Effect.provide(wholeOverview, services), (overview) => ({ pid, version, overview })),
      DeskPlugins: ({ machine, action }) =>
        Context.get(services, Machines).on({ machine }).calls.DeskPlugins({ action }),
      Notify: (request) => forCaller(Effect.provide(notify(request), services)),
    }),
  )
