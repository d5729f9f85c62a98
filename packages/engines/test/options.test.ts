import { expect, it } from "@effect/vitest"
import { engineEnvironment, makeRunner } from "@untether/core"
import { Effect } from "effect"
import { ENGINES } from "../src/index.ts"
import { pi } from "../src/pi/index.ts"

it.scoped.each(ENGINES.filter(({ id }) => id !== "codex"))("$id trims its model, and refuses a blank one", (engine) =>
  Effect.gen(function* () {
    expect((yield* makeRunner(engine, { options: { model: " a/b " } })).defaults?.model).toBe("a/b")
    expect((yield* Effect.flip(makeRunner(engine, { options: { model: " " } }))).message).toContain("it is blank")
  }),
)

it("pi inherits a cloud's variables only when it is set to use that cloud", () => {
  const regionWith = (more: object) => engineEnvironment({ AWS_REGION: "here", ...more }, pi.environment).AWS_REGION
  expect([regionWith({}), regionWith({ AWS_BEARER_TOKEN_BEDROCK: "key" })]).toEqual([undefined, "here"])
})
