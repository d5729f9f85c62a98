// Runs the bot inside another Effect program, with a command of its own. The argument is the config file.
import { loadavg } from "node:os"
import { Effect, Fiber, Layer } from "effect"
import { type Command, Configuration, layerBridge } from "untether/bridge"
import { ENGINES } from "untether/engines"
import { layerConfiguredTelegram } from "untether/telegram"

const load: Command = {
  name: "load",
  description: "This machine's load average",
  onText: () => Effect.sync(() => `Load: \`${loadavg()[0]?.toFixed(2)}\``),
}

const Bot = layerBridge({ engines: ENGINES, commands: [load] }).pipe(
  Layer.provide(layerConfiguredTelegram),
  Layer.provide(Configuration.fromFile(process.argv[2] ?? "untether.toml", { engines: ENGINES, env: process.env })),
)

const running = Effect.runFork(Effect.catchAll(Layer.launch(Bot), (error) => Effect.logError(error.message)))
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => Effect.runFork(Fiber.interrupt(running)))
