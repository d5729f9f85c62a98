import { clip, type RichText, sentence, type Tap, Transport } from "@untether/chat"
import { Effect, Fiber } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { placeOf } from "../routing/place.ts"
import { type Answer, type Call, type Command, requireAdmin, type TapAnswer, type TapCall } from "./command.ts"
import { holdBack } from "./held.ts"

/** A slower handler's tap is acknowledged without its toast. */
const TOAST_WAIT = "400 millis"
const LONGEST_TOAST = 200
const OVERTAKE_AFTER = "1 second"

const contentOf = (answer: Answer): Exclude<Answer, string | RichText> =>
  typeof answer === "string" ? { body: sentence(answer) } : "body" in answer ? answer : { body: answer }

/** A large diff, or a link that has gone silent, must not keep `/cancel` waiting. */
const leavingIfSlow = <A, E, R>({ leaveLane = Effect.void }: Call, work: Effect.Effect<A, E, R>) =>
  Effect.acquireUseRelease(
    Effect.fork(Effect.interruptible(Effect.delay(leaveLane, OVERTAKE_AFTER))),
    () => work,
    Fiber.interrupt,
  )

export const runCommand = Effect.fnUntraced(function* (
  command: Command,
  call: Call,
  handler: Command["onText"] = command.onText,
) {
  if (command.who === "admin") yield* requireAdmin(call.place)
  const handling = Effect.gen(function* () {
    return yield* handler?.(call) ?? Effect.void
  })
  const answer = yield* command.overtakable ? leavingIfSlow(call, handling) : handling
  if (answer)
    yield* call.once((yield* Delivery).post({ ...contentOf(answer), to: call.place.at, replyTo: call.message.id }))
  if (command.bare && (call.args !== "" || call.message.attachments.length > 0))
    yield* holdBack(call, {
      ask: `What came with \`/${command.name}\` has not gone to the agent.`,
      choices: [{ label: "▶️ Send it", text: call.args }],
    })
})

export const runTap = Effect.fnUntraced(function* (tap: Tap, given: Pick<TapCall, "once" | "commands" | "leaveLane">) {
  const delivery = yield* Delivery
  const transport = yield* Transport
  const { at, messageId } = tap
  const { once, commands } = given
  const [name, action = "", ...id] = tap.data.split(":")
  const command = commands.find((each) => each.name === name)
  const acknowledge = (toast?: string) =>
    delivery.background(transport.acknowledge(tap.id, toast && clip(sentence(toast).text, LONGEST_TOAST)))

  const handling = yield* Effect.gen(function* () {
    if (!command?.onTap) return { toast: "That button no longer does anything." }
    if (command.who === "admin") yield* requireAdmin(placeOf(tap))
    return (yield* command.onTap({ place: placeOf(tap), messageId, action, id: id.join(":"), ...given })) ?? {}
  }).pipe(
    Effect.map((answer): TapAnswer => answer),
    Effect.fork,
  )
  const inTime = yield* Effect.timeoutOption(Fiber.await(handling), TOAST_WAIT)
  const early = inTime._tag === "Some" && inTime.value._tag === "Success" ? inTime.value.value : {}
  yield* acknowledge(early.refusal ?? early.toast)

  const { replace, removeButtons, refusal, reply = early.refusal ? undefined : refusal } = yield* Fiber.join(handling)
  if (removeButtons) yield* delivery.removeButtons(at.chat, messageId)
  const messages = [
    ...(replace ? [{ ...contentOf(replace), to: at, edits: messageId }] : []),
    ...(reply ? [{ ...contentOf(reply), to: at, replyTo: messageId }] : []),
  ]
  yield* once(delivery.post(...messages))
})
