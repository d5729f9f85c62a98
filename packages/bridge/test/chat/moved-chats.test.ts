import { describe, expect, it } from "@effect/vitest"
import { Configuration } from "@untether/config"
import { FINAL, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Effect, TestClock } from "effect"
import { Delivery } from "../../src/delivery/delivery.ts"
import { Moves } from "../../src/store/moves.ts"

const [GROUP, SUPERGROUP] = ["-5", "-1005"]
const move = Effect.flatMap(Moves, (moves) => moves.move(GROUP, SUPERGROUP))
const currentConfig = Effect.flatMap(Configuration, ({ current }) => current)
const APPROVAL = `[[request: ${JSON.stringify({ kind: "approval", tool: "bash", access: "command", subject: "make" })} ]]`

const inGroup = (options?: TestBridgeOptions) =>
  startTestBridge({ chat: { chat_id: -5, allowed_user_ids: [1] }, memory: { admins: ["1"] }, ...options })

describe("after a group has become a supergroup", () => {
  it.scoped("the config is not taken for a new one each time that it is read", () =>
    Effect.gen(function* () {
      const { bridge } = yield* inGroup()
      yield* bridge.use(move)
      const config = yield* bridge.use(currentConfig)
      expect(config.chat.chat_id).toBe(SUPERGROUP)
      expect(yield* bridge.use(currentConfig)).toBe(config)
    }),
  )

  it.scoped("a prompt that was scheduled there runs in the new chat, and can be cancelled there", () =>
    Effect.gen(function* () {
      const { bridge, chat, agent, command } = yield* inGroup()
      yield* command("/at 5m [[sleep: 600000]]", { chat: GROUP })
      yield* bridge.use(move)
      yield* TestClock.adjust("5 minutes")
      yield* agent.prompted(1)
      yield* chat.say("/cancel", { chat: SUPERGROUP })
      expect((yield* chat.waitFor(/^cancelled/)).chat).toBe(SUPERGROUP)
    }),
  )

  it.scoped("a run that was under way can have its request approved", () =>
    Effect.gen(function* () {
      const { bridge, chat, agent, offers } = yield* inGroup()
      yield* chat.say(`[[sleep: 1000]] ${APPROVAL}`, { chat: GROUP })
      yield* agent.prompted(1)
      yield* bridge.use(move)
      yield* TestClock.adjust("1 second")
      expect(yield* chat.toastFor(yield* chat.tap(yield* offers(/Approve/), /Approve/))).toBe("✅ Approved")
      expect((yield* chat.waitFor(FINAL)).chat).toBe(SUPERGROUP)
    }),
  )

  it.scoped("a run that was under way shows there, and can be cancelled there", () =>
    Effect.gen(function* () {
      const { bridge, chat, agent } = yield* inGroup()
      yield* chat.say("[[sleep: 600000]]", { chat: GROUP })
      yield* agent.prompted(1)
      yield* bridge.use(move)
      yield* chat.waitFor((message) => message.chat === SUPERGROUP && /^working/.test(message.text))
      yield* chat.say("/cancel", { chat: SUPERGROUP })
      expect((yield* chat.waitFor(/^cancelled/)).chat).toBe(SUPERGROUP)
    }),
  )

  it.scoped("a request that was waiting is asked again there, and what was queued keeps its turn and session", () =>
    Effect.gen(function* () {
      const { bridge, chat, agent, offers } = yield* inGroup()
      yield* chat.say(APPROVAL, { chat: GROUP })
      yield* offers(/Approve/)
      yield* chat.say("second", { chat: GROUP })
      yield* chat.waitFor(/^queued/)
      yield* bridge.use(move)
      const card = yield* chat.waitFor(
        (message) => message.chat === SUPERGROUP && /make/.test(message.text) && message.role === "request",
      )
      yield* chat.say("third", { chat: SUPERGROUP })
      yield* chat.waitFor(
        (message) => message.replyTo !== undefined && message.chat === SUPERGROUP && /^queued/.test(message.text),
      )
      yield* chat.tap(card, /Approve/)
      yield* agent.prompted(3)
      expect(agent.turns.map(({ prompt }) => prompt.text)).toEqual([APPROVAL, "second", "third"])
      expect(new Set(agent.turns.map(({ sessionId }) => sessionId)).size).toBe(1)
    }),
  )

  it.scoped("a trigger that reports there can have its request approved", () =>
    Effect.gen(function* () {
      const crons = [{ id: "job", schedule: "* * * * *", chat_id: -5, prompt: APPROVAL, run_once: true }]
      const { bridge, chat, offers } = yield* startTestBridge({ config: { triggers: { enabled: true, crons } } })
      yield* bridge.use(move)
      yield* TestClock.adjust("1 minute")
      expect(yield* chat.toastFor(yield* chat.tap(yield* offers(/Approve/), /Approve/))).toBe("✅ Approved")
    }),
  )

  it.scoped("a message that was still to be deleted does not cost the one that has its id there", () =>
    Effect.gen(function* () {
      const removed: Array<string> = []
      const { bridge, start, command } = yield* inGroup({
        transport: (transport) => ({
          ...transport,
          remove: (chat) => Effect.suspend(() => (removed.push(chat) && chat === GROUP ? Effect.never : Effect.void)),
        }),
      })
      yield* bridge.use(Effect.flatMap(Delivery, (delivery) => delivery.remove(GROUP, "7")))
      yield* bridge.use(move)
      yield* bridge.crash
      yield* start
      yield* command("/ping", { chat: SUPERGROUP })
      expect(removed).toEqual([GROUP])
    }),
  )
})
