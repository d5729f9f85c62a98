import { type Piece, rich, Transport } from "@untether/chat"
import { type Call, type FakeTelegram, type Fault, makeFakeTelegram } from "@untether/testkit/telegram/index"
import { Context, Effect, Layer } from "effect"
import { layerTransport } from "../src/index.ts"
import type { OutboxOptions } from "../src/outbox.ts"

export const saying = (body: Piece) => ({ body: rich(body) })
export const ANSWER = { priority: "answer" } as const

/** The transport over a fake Bot API in memory, with one private chat. */
export const stage = Effect.fnUntraced(function* (options?: OutboxOptions) {
  const fake = yield* makeFakeTelegram()
  const services = yield* Layer.build(Layer.provide(layerTransport(options), fake.layer))
  return { fake, transport: Context.get(services, Transport), chat: fake.chat(1) }
})

/** The next calls meet these faults, one each. */
export const failNext = (fake: FakeTelegram, ...faults: Array<Fault>) => fake.inject(() => faults.shift())

export const timeline = (calls: ReadonlyArray<Call>) =>
  calls.map(({ at, method, params }) => `${at} ${params.text ?? method}`)
