import { expect, it } from "@effect/vitest"
import { engineError, LEVELS_WITHOUT_SANDBOX } from "@untether/core"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { startTestBridge } from "@untether/testkit/test-bridge"
import { Effect } from "effect"

it.scoped("sandbox is not offered for an engine that lacks it, which refuses to run at a chat's sandbox", () =>
  Effect.gen(function* () {
    const plain = scriptedEngine("plain", { capabilities: { levels: LEVELS_WITHOUT_SANDBOX } })
    const { ask, command } = yield* startTestBridge({ engines: [plain.engine] })
    expect((yield* command("/permissions sandbox")).text).toContain("sandbox in this chat")
    yield* command("/agent plain")
    expect((yield* ask("Go")).text).toContain("plain cannot be held to the sandbox level")
    expect(plain.turns).toEqual([])
    expect((yield* command("/permissions")).buttons.flat().map(({ label }) => label)).not.toContain("✓ sandbox")
    expect((yield* command("/permissions sandbox")).text).toContain("plain cannot be held to the sandbox level")
  }),
)

it.scoped("sandbox cannot be chosen until the machine has what it needs", () =>
  Effect.gen(function* () {
    let installed = false
    const checkSandbox = Effect.suspend(() => (installed ? Effect.void : Effect.fail(engineError("Install socat."))))
    const { engine } = scriptedEngine("one", { facilities: { checkSandbox } })
    const { command } = yield* startTestBridge({ engines: [engine], config: { default_engine: "one" } })
    expect((yield* command("/permissions sandbox")).text).toContain("Install socat.")
    expect((yield* command("/permissions")).text).toContain("Permissions: edits")
    installed = true
    expect((yield* command("/permissions sandbox")).text).toContain("sandbox in this chat")
  }),
)
