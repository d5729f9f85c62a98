import { join } from "node:path"
import type { Transport } from "@untether/chat"
import { makeRepository, makeTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Effect, Exit, Scope } from "effect"
import { onTestFinished } from "vitest"
import { open, serve } from "../stand-in.ts"
import { type Screen, visit } from "./browser.ts"

/** A scope that ends with the test, or sooner. */
const scoped = () => {
  const scope = Effect.runSync(Scope.make())
  const close = () => Effect.runPromise(Scope.close(scope, Exit.void))
  onTestFinished(close, 60_000)
  return {
    close,
    run: <A, E>(effect: Effect.Effect<A, E, Scope.Scope>) => Effect.runPromise(Scope.extend(effect, scope)),
  }
}

/** The page, with the test in the bridge's place. */
export const withStandIn = async (screen: Screen) => {
  const { run } = scoped()
  const chat = await run(serve())
  const tab = await visit(screen, chat.link)
  await tab.box.waitFor()
  const send = (...given: Parameters<typeof chat.send>) => run(chat.send(...given))
  return {
    ...{ ...tab, ...chat, run, send },
    next: <Tag extends Parameters<typeof chat.next>[0]>(tag: Tag) => run(chat.next(tag)),
    /** Enough to scroll through. */
    fill: () => send("filler\n".repeat(80), { silent: true }),
  }
}

const BARE = 'transport = "local"\ndefault_engine = "scripted"\n[watchdog]\nprespawn_ram_block_mb = 0\n'
export const NO_PROJECT = { configFile: () => BARE }
const withProject = (root: string) => `default_project = "app"\n${BARE}[projects.app]\npath = "${root}/app"\n`

/** The page, with the real bridge on the local chat's own defaults, and a scripted engine. */
export const withBridge = async (screen: Screen, options: TestBridgeOptions = {}) => {
  const { run } = scoped()
  /** The test bridge keeps one transport, so each start of the chat fills this one anew. */
  const transport = {} as Transport["Type"]
  const world = await run(makeTestBridge({ configFile: withProject, transport: () => transport, ...options }))
  await run(makeRepository(world.project))

  /** Gives a function that ends the bridge and the chat at once, as a crash would. */
  const start = async () => {
    const own = scoped()
    const chat = await own.run(open(join(world.folder, "chat")))
    Object.assign(transport, chat.transport)
    const { crash } = await run(world.start)
    return { link: chat.link, stop: () => run(crash).then(own.close) }
  }
  const first = await start()
  return { ...(await visit(screen, first.link)), ...first, start, run, transport, agent: world.agent, root: world.root }
}
