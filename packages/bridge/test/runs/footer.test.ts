import { expect, it } from "@effect/vitest"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { startTestBridge } from "@untether/testkit/test-bridge"
import { Effect } from "effect"

it.scoped("the footer names the chosen reasoning level, unless the model has none", () =>
  Effect.gen(function* () {
    const models = () => Effect.succeed([{ id: "big", name: "Big", reasoning: ["high"], isDefault: true }])
    const { engine } = scriptedEngine("thinker", { facilities: { models } })
    const { ask, command } = yield* startTestBridge({ engines: [engine], config: { default_engine: "thinker" } })
    yield* command("/reasoning set high")
    expect((yield* ask("alpha")).text).toContain("high reasoning")
    expect((yield* ask("[[noReasoning]]")).text).not.toContain("reasoning")
  }),
)
