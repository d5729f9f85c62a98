#!/usr/bin/env node
import { startBridge } from "@untether/bridge/bridge"
import { Configuration } from "@untether/bridge/config/configuration"
import { locateConfig } from "@untether/bridge/config/locate"
import { holdLock } from "@untether/bridge/lifecycle/lock"
import { problem } from "@untether/bridge/problem"
import { Setup } from "@untether/bridge/setup"
import { describeCause } from "@untether/core"
import { acpEngine, ENGINES } from "@untether/engines"
import { layerTelegram } from "@untether/telegram"
import { Effect, Layer, Redacted } from "effect"
import manifest from "../../../package.json" with { type: "json" }

const { env } = process
const setup = { version: manifest.version, engines: ENGINES, acp: acpEngine, directory: process.cwd(), env }

const serve = Effect.gen(function* () {
  const { path, current } = yield* Configuration
  const { telegram } = yield* current
  if (!telegram) return yield* problem("The config has no `[transports.telegram]` table.")
  yield* holdLock(path, Redacted.value(telegram.bot_token))
  const groupWritesPerSecond = Effect.map(current, ({ progress }) => progress.group_chat_rps)
  const transport = layerTelegram({
    token: telegram.bot_token,
    apiBaseUrl: telegram.api_base_url,
    groupWritesPerSecond,
  })
  const outside = yield* Layer.build(Layer.merge(transport, Layer.succeed(Setup, { ...setup, finalNotify: true })))
  const bridge = yield* Effect.provide(startBridge(), outside)
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => Effect.runFork(bridge.stop))
  yield* bridge.ended
})

const exit = await Effect.runPromiseExit(
  Effect.provide(Effect.scoped(serve), Configuration.fromFile(locateConfig(env).path, { engines: ENGINES, env })),
)
if (exit._tag === "Failure") console.error(`error: ${describeCause(exit.cause)}`)
process.exit(exit._tag === "Failure" ? 1 : 0)
