import { TransportDown } from "@untether/chat"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { Effect, Layer } from "effect"
import type { Plugin } from "../../../bridge/src/plugins/plugin.ts"

const inspect = Effect.succeed({ version: "4.5", login: "signed in" } as const)

export default {
  engines: [scriptedEngine("scripted", { facilities: { inspect } }).engine],
  commands: [{ name: "hello", onText: ({ args, settings }) => Effect.succeed(`${settings.greeting}, ${args}`) }],
  features: [Effect.dieMessage("no such luck")],
  transports: [{ id: "pigeon", layer: ({ loft }) => Layer.fail(new TransportDown({ message: `${loft} is shut.` })) }],
} satisfies Plugin
