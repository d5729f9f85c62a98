import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { stripVTControlCharacters } from "node:util"
import { Terminal, type UserInput } from "@effect/platform/Terminal"
import { makeFakeTelegram, OWNER, serveFakeTelegram, TOKEN } from "@untether/testkit/telegram/index"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { Effect, Fiber, FiberSet, Mailbox, Option, Schedule } from "effect"
import { cli } from "../src/cli.ts"
import type { Machine } from "../src/machine.ts"

export const SAMPLE = fileURLToPath(new URL("plugins/sample.ts", import.meta.url))

export const eventually = <A>(probe: () => A | undefined | null | false, explain: () => string = () => "") =>
  Effect.suspend(() => Effect.fromNullable(probe() || undefined)).pipe(
    Effect.retry(Schedule.upTo(Schedule.spaced("10 millis"), "20 seconds")),
    Effect.orDieWith(() => new Error(`It never happened. ${explain()}`)),
  )

const NAMED: Record<string, string> = { "\r": "return", "↓": "down", " ": "space" }

const keyOf = (character: string): UserInput => ({
  input: character === "↓" ? Option.none() : Option.some(character),
  key: { name: NAMED[character] ?? character, ctrl: false, meta: false, shift: false },
})

/** Stands in for a new process of the CLI. */
const runInProcess = Effect.fnUntraced(function* (args: ReadonlyArray<string>, parent: Machine, terminal: Terminal) {
  const seen = { stdout: "", stderr: "" }
  const output = (name: keyof typeof seen) => ({ write: (text: string) => (seen[name] += text) })
  const own = { stdout: output("stdout"), stderr: output("stderr"), onSignal: () => {}, onStrayError: () => {} }
  const code = yield* Effect.provideService(cli(args, { ...parent, ...own, terminal: false }), Terminal, terminal)
  return { ...seen, failure: code === 0 ? undefined : `exit code ${code}` }
})

/** An empty home with no agent on PATH, and the CLI run there in this process. */
export const makeWorld = Effect.gen(function* () {
  const home = yield* scratchFolder
  const configPath = join(home, ".untether/untether.toml")
  const write = (path: string, text: string) => {
    mkdirSync(dirname(path), { recursive: true })
    writeFileSync(path, text, { mode: 0o700 })
    return path
  }
  const script = write(join(home, "lib/node_modules/untether/dist/bin/untether.js"), "")

  const forkWorker = yield* FiberSet.makeRuntime()
  /** The workers that bridges have started. They run in this process too, behind their sockets. */
  const workers: Array<Parameters<Machine["startSelf"]>[1] & { args: ReadonlyArray<string>; ended: boolean }> = []

  const start = Effect.fnUntraced(function* (args: ReadonlyArray<string>, given: Partial<Machine> = {}) {
    const seen = { stdout: "", stderr: "", screen: "" }
    const handlers = { signal: () => {}, strayError: (_error: unknown) => {} }
    const show = (text: string) => (seen.screen += stripVTControlCharacters(text))
    const output = (name: "stdout" | "stderr") => ({
      write: (text: string) => {
        seen[name] += text
        show(text)
      },
    })
    const keys = yield* Mailbox.make<UserInput>()
    const machine: Machine = {
      ...{ version: "1.2.3", cwd: home, platform: "linux", pid: 40, ppid: 30, node: "/opt/node", script },
      ...{ terminal: false, stdout: output("stdout"), stderr: output("stderr"), input: () => [] },
      onSignal: (signal) => Object.assign(handlers, { signal }),
      onStrayError: (strayError) => Object.assign(handlers, { strayError }),
      runSelf: (again, signal) => Effect.runPromise(runInProcess(again, machine, terminal), { signal }),
      startSelf: async (again, how) => {
        const worker = { ...how, args: again, ended: false }
        workers.push(worker)
        const running = forkWorker(Effect.interruptible(runInProcess(again, { ...machine, env: how.env }, terminal)))
        await Effect.runPromise(Fiber.await(running))
        worker.ended = true
        return "exit code 0"
      },
      ...given,
      env: { HOME: home, PATH: join(home, "bin"), ...given.env },
    }
    const terminal = Terminal.of({
      ...{ columns: Effect.succeed(200), rows: Effect.succeed(50), isTTY: Effect.succeed(true) },
      ...{ readInput: Effect.succeed(keys), readLine: Effect.never },
      display: (text) => Effect.sync(() => show(text)),
    })
    const fiber = yield* Effect.forkScoped(Effect.provideService(cli(args, machine), Terminal, terminal))
    const sees = (pattern: RegExp) =>
      eventually(
        () => pattern.exec(seen.screen),
        () => seen.screen,
      )
    return {
      ...{ seen, sees, handlers },
      /** Waits for a prompt, clears the screen and types. */
      answer: (prompt: RegExp, typed: string) =>
        Effect.flatMap(sees(prompt), () => {
          seen.screen = ""
          return keys.offerAll([...typed].map(keyOf))
        }),
      pressCtrlC: keys.end,
      signal: Effect.sync(() => handlers.signal()),
      ended: Effect.map(Fiber.join(fiber), (code) => ({ code, ...seen })),
    }
  })

  return {
    ...{ home, configPath, script, write, start, workers },
    run: (...given: Parameters<typeof start>) => Effect.flatMap(start(...given), ({ ended }) => ended),
    configure: (...lines: ReadonlyArray<string>) => write(configPath, `${lines.join("\n")}\n`),
    config: () => readFileSync(configPath, "utf8"),
    /** Puts a shell script on PATH. */
    program: (name: string, body: string) => write(join(home, "bin", name), `#!/bin/sh\n${body}\n`),
  }
})

/** The same, with a fake Bot API, and a config for it whose default engine is the sample plugin's. */
export const makeBotWorld = Effect.gen(function* () {
  const world = yield* makeWorld
  const telegram = yield* makeFakeTelegram()
  const url = yield* serveFakeTelegram(telegram)
  const chat = telegram.chat(OWNER.id)
  return {
    ...{ ...world, telegram, url, chat },
    setUp: (...more: ReadonlyArray<string>) =>
      world.configure(
        ...['default_engine = "scripted"', "watchdog.prespawn_ram_block_mb = 0", "[plugins]"],
        ...[`enabled = ["${SAMPLE}", "absent"]`, "[transports.telegram]", `bot_token = "${TOKEN}"`],
        ...[`chat_id = ${OWNER.id}`, `api_base_url = "${url}"`, ...more],
      ),
    says: (pattern: RegExp) => telegram.until(() => chat.fromBot().find(({ text = "" }) => pattern.test(text))),
  }
})
