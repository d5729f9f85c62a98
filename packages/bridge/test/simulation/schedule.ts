import { FastCheck as fc } from "effect"

const step = <const Kind extends string, Fields extends object>(
  kind: Kind,
  fields: { [K in keyof Fields]: fc.Arbitrary<Fields[K]> },
) => fc.record(fields).map((values) => ({ kind, ...values }))

/** A private chat, and two topics of one group. */
const place = fc.nat(2)

const prompt = step("prompt", {
  place,
  millis: fc.constantFrom(0, 0, 300, 4000),
  asks: fc.boolean(),
  steers: fc.constantFrom(false, false, false, true),
  parts: fc.constantFrom(1, 1, 3),
})

const fault = step("fault", {
  how: fc.constantFrom("drop", "lose-reply", "hang", "502", "429", "formatting"),
  /** How many calls pass first, and how many then fail. */
  after: fc.nat(6),
  calls: fc.integer({ min: 1, max: 4 }),
})

const OnOneMachine = fc.oneof(
  { weight: 9, arbitrary: prompt },
  { weight: 2, arbitrary: step("forward", { place }) },
  { weight: 2, arbitrary: step("command", { place, text: fc.constantFrom("/cancel", "/new") }) },
  { weight: 1, arbitrary: step("delete a topic", {}) },
  { weight: 2, arbitrary: step("resume", { twice: fc.boolean() }) },
  { weight: 2, arbitrary: step("count", { place }) },
  {
    weight: 3,
    arbitrary: step("tap", {
      place,
      label: fc.constantFrom(/Approve/, /Deny/, /cancel/, /Steer now/),
      twice: fc.boolean(),
    }),
  },
  { weight: 3, arbitrary: step("wait", { millis: fc.constantFrom(1, 100, 1500, 10_000) }) },
  { weight: 3, arbitrary: fault },
  // A kill comes just before or after one of the next calls, or some turns of the scheduler from now.
  { weight: 2, arbitrary: step("kill at a call", { after: fc.nat(8), landed: fc.boolean() }) },
  { weight: 2, arbitrary: step("kill soon", { turns: fc.nat(60) }) },
  { weight: 1, arbitrary: step("restart", {}) },
)

/** A change to the link comes some turns of the scheduler from now, so that it can fall inside a call. */
const link = step("link", { how: fc.constantFrom("cut", "cut", "freeze", "mend", "mend"), turns: fc.nat(80) })

const Step = fc.oneof({ weight: 3, arbitrary: OnOneMachine }, { weight: 1, arbitrary: link })
export type Step = typeof Step extends fc.Arbitrary<infer A> ? A : never

export const schedules = (seed: number, count: number, withLink = false) =>
  fc.sample(fc.array<Step>(withLink ? Step : OnOneMachine, { minLength: 4, maxLength: 16 }), { seed, numRuns: count })
