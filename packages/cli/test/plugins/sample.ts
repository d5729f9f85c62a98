import type { Plugin } from "@untether/bridge/plugin"
import { TransportDown } from "@untether/bridge/transport/transport"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { Effect, Layer } from "effect"

const inspect = Effect.succeed({ version: "4.5", login: "signed in" } as const)

export default {
  engines: [scriptedEngine("scripted", { facilities: { inspect } }).engine],
  commands: [{ name: "hello", onText: ({ args, settings }) => Effect.succeed(`${settings.greeting}, ${args}`) }],
  features: [Effect.dieMessage("no such luck")],
  transports: [{ id: "pigeon", layer: ({ loft }) => Layer.fail(new TransportDown({ message: `${loft} is shut.` })) }],
} satisfies Plugin
