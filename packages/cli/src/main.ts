#!/usr/bin/env node
import manifest from "../../../package.json" with { type: "json" }
// Loaded now, because an upgrade may have replaced our files by the time of a restart.
import { isKept, keep, RESTART_CODE } from "./keeper.ts"
import { type Machine, type Outcome, SIGNALS } from "./machine.ts"
import { runSelf } from "./run-self.ts"
import { stablePath } from "./stable-path.ts"
import { startSelf } from "./start-self.ts"

const { version } = manifest
const { env, stdin, stdout, stderr } = process

const self = { env, node: stablePath(process.execPath), script: process.argv[1] ?? "" }
/** Where the bridge was started, by name: by the time of a restart the folder may have been removed and made again. */
let cwd: string | undefined

const machine = (cwd: string): Machine => ({
  ...{ ...self, version, cwd, stdout, stderr, platform: process.platform, pid: process.pid, ppid: process.ppid },
  runSelf: runSelf({ ...self, cwd }),
  startSelf: startSelf(self),
  terminal: Boolean(stdin.isTTY && stdout.isTTY),
  input: () => (stdin.isTTY ? [] : stdin),
  onSignal: (listener) => {
    for (const signal of SIGNALS) process.on(signal, listener)
    if (isKept()) process.on("disconnect", listener)
  },
  onStrayError: (listener) => void process.on("uncaughtException", listener),
})

/** The two calls that scripts make are answered before Effect and the argument parser load. */
const answer = async (args: ReadonlyArray<string>): Promise<Outcome> => {
  const [first, second, key = "-"] = args
  if (first === "--version") {
    stdout.write(`${version}\n`)
    return 0
  }
  if (first === "config" && second === "get" && args.length === 3 && !key.startsWith("-")) {
    const value = (await import("./config-value.ts")).configValue(env, key)
    if (value._tag === "Right") {
      stdout.write(`${value.right}\n`)
      return 0
    }
  }
  cwd = process.cwd()
  return (await import("./cli.ts")).main(args, machine(cwd))
}

// A reader that has gone, as after `| head` or a closed terminal, is no reason to crash.
for (const stream of [stdout, stderr]) stream.on("error", () => {})

const outcome = await answer(process.argv.slice(2))
const code =
  typeof outcome === "number" ? outcome : isKept() ? RESTART_CODE : await keep(outcome.restartWith, { ...self, cwd })
await Promise.all([stdout, stderr].map((stream) => new Promise((flushed) => stream.write("", flushed))))
process.exit(code)
