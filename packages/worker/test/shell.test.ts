import { randomUUID } from "node:crypto"
import { existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { markedProcesses } from "@untether/core"
import type { MachineMethods } from "@untether/machine"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { Effect, FastCheck } from "effect"
import { Log } from "../src/shell/log.ts"
import { makeWorker } from "../src/worker.ts"
import { makeDaemonStage } from "./daemon-stage.ts"
import { shell } from "./shell-engine.ts"
import { configFor, eventually } from "./stage.ts"

const endOf = (machine: MachineMethods, id: string) => machine.ShellState({ id, waitMillis: 20_000 })
const logOf = (machine: MachineMethods, id: string) =>
  Effect.map(machine.ReadShellLog({ id, offset: 0 }), (bytes) => Buffer.from(bytes).toString())
const untilItSays = (machine: MachineMethods, id: string, text: string) =>
  eventually(machine.ShellState({ id, waitMillis: 0 }), ({ latest }) => latest?.includes(text))

it.scopedLive("a command has no input, one ordered output and the engines' environment", () =>
  Effect.gen(function* () {
    const cwd = yield* scratchFolder
    const mark = randomUUID()
    const env = { PATH: process.env.PATH, BANK_PIN: "4711", UNTETHER__TOKEN: "secret", LANG: "C" }
    const { methods: machine } = yield* makeWorker({ engines: [shell], env, mark, folder: cwd })
    yield* machine.Configure(configFor("shell"))
    const run = Effect.fnUntraced(function* (id: string, command: string) {
      yield* machine.StartShell({ id, command, cwd, tenant: "" })
      return { ...(yield* endOf(machine, id)), log: yield* logOf(machine, id) }
    })

    expect(
      yield* run("a", "cat; echo 1; echo 2 > /dev/stderr; echo 3$BANK_PIN$UNTETHER__TOKEN$LANG; exit 3"),
    ).toMatchObject({
      end: { _tag: "Exited", code: 3 },
      log: "1\n2\n3C\n",
      leftRunning: false,
    })
    expect((yield* run("b", "kill -KILL $$")).end).toEqual({ _tag: "Signalled", signal: "SIGKILL" })
    expect(yield* run("c", "sleep 60 & echo started")).toMatchObject({ log: "started\n", leftRunning: true })

    yield* machine.StartShell({ id: "d", command: "setsid sleep 60 & echo up; sleep 60", cwd, tenant: "" })
    yield* untilItSays(machine, "d", "up")
    yield* machine.StopShell({ id: "d" })
    expect((yield* endOf(machine, "d")).end).toEqual({ _tag: "Cancelled" })
    expect(yield* markedProcesses(mark)).toHaveLength(1)

    const missing = machine.StartShell({ id: "e", command: "ls", cwd: join(cwd, "gone"), tenant: "" })
    expect((yield* Effect.flip(missing)).message).toContain("does not exist")
    expect((yield* endOf(machine, "e")).end).toEqual({ _tag: "NeverStarted" })
  }),
)

it.scopedLive("a command outlives its bridge and an upgrade, and no worker runs it twice", () =>
  Effect.gen(function* () {
    const cwd = yield* scratchFolder
    const stage = yield* makeDaemonStage(shell)
    const request = (id: string, rest: string) => ({ id, command: `echo ran | tee -a ${id}; ${rest}`, cwd, tenant: "" })
    const waiting = request("one", "until [ -e go ]; do sleep 0.05; done; echo over")
    const first = yield* stage.bridge("one")
    yield* Effect.all([first.machine.StartShell(waiting), first.machine.StartShell(waiting)], { concurrency: 2 })
    yield* first.leave

    const { machine } = yield* stage.bridge("two")
    yield* machine.StartShell(waiting)
    yield* untilItSays(machine, "one", "ran")
    yield* machine.StartShell({ id: "go", command: "touch go", cwd, tenant: "" })
    yield* stage.ended(0)
    expect((yield* endOf(machine, "one")).end).toEqual({ _tag: "Exited", code: 0 })
    expect([yield* logOf(machine, "one"), readFileSync(join(cwd, "one"), "utf8")]).toEqual(["ran\nover\n", "ran\n"])

    const cutOff = request("two", "sleep 60")
    yield* machine.StartShell(cutOff)
    yield* untilItSays(machine, "two", "ran")
    yield* stage.end(1)
    yield* machine.StartShell(cutOff)
    expect((yield* endOf(machine, "two")).end).toEqual({ _tag: "Interrupted" })
    expect([yield* logOf(machine, "two"), readFileSync(join(cwd, "two"), "utf8")]).toEqual(["ran\n", "ran\n"])
    yield* machine.ForgetShell({ id: "two" })
    expect(existsSync(join(stage.folder.path, "shell", "two.log"))).toBe(false)
  }),
)

it.scoped("a log holds the start and the end of the output, however it is cut", () =>
  Effect.map(scratchFolder, (folder) => {
    const property = FastCheck.property(FastCheck.array(FastCheck.string({ maxLength: 12 })), (chunks) => {
      const path = join(folder, randomUUID())
      const log = new Log(path, { head: 10, tail: 7 })
      for (const chunk of chunks) log.write(Buffer.from(chunk))
      log.close()
      const all = chunks.join("")
      const kept = all.length <= 17 ? all : `${all.slice(0, 10)}\n[${all.length - 17} B left out]\n${all.slice(-7)}`
      expect([readFileSync(path, "utf8"), log.latest(5).toString()]).toEqual([kept, all.slice(-5)])
    })
    FastCheck.assert(property, { seed: 1 })
  }),
)
