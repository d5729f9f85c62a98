import { randomUUID } from "node:crypto"
import { expect, it } from "@effect/vitest"
import { markedProcesses } from "@untether/core"
import type { MachineConfig, MachineMethods, TurnRequest } from "@untether/machine"
import { processEngine } from "@untether/testkit/process-engine"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { classify, mainProcess, portsOf } from "../src/jobs/classify.ts"
import type { ProcessFacts } from "../src/processes/facts.ts"
import { makeWorker } from "../src/worker.ts"
import { makeDaemonStage } from "./daemon-stage.ts"
import { begin, configFor, endOf, eventually } from "./stage.ts"

const SERVER = `node -e 'require("net").createServer().listen(0, "127.0.0.1", function () { console.log(this.address().port) })'`

const driving = (machine: MachineMethods, cwd: string) => {
  const listing = machine.Jobs({ search: true })
  const named = (text: string) =>
    Effect.flatMap(listing, ({ running }) => Effect.fromNullable(running.find(({ command }) => command.includes(text))))
  return {
    listing,
    run: Effect.fnUntraced(function* (text: string, change?: Partial<TurnRequest>) {
      const id = randomUUID()
      yield* begin(machine, id, text, { engine: "processes", cwd, ...change })
      return (yield* endOf(machine, id)).sessionId
    }),
    job: (text: string) => eventually(named(text), Boolean),
    server: eventually(named("node"), ({ ports }) => ports.length > 0),
    commands: Effect.map(listing, ({ running }) => running.map(({ command }) => command).sort()),
    reasonFor: (text: string) =>
      eventually(
        Effect.map(listing, ({ ended }) => ended.find(({ job }) => job.command.includes(text))?.reason),
        Boolean,
      ),
  }
}

const setUp = Effect.fnUntraced(function* (change?: Partial<MachineConfig>) {
  const cwd = yield* scratchFolder
  const mark = randomUUID()
  const { methods: machine } = yield* makeWorker({ engines: [processEngine], env: process.env, mark, folder: cwd })
  yield* machine.Configure(configFor("processes", change))
  return { machine, mark, cwd, ...driving(machine, cwd) }
})

it.scopedLive("jobs are listed with their ports and logs, and a stop ends only that one", () =>
  Effect.gen(function* () {
    const { machine, cwd, run, job, server, commands, reasonFor } = yield* setUp()
    const resume = yield* run(`${SERVER} > out.log & setsid sleep 61 & sleep 62 | cat &`)
    yield* run("background: env -i /bin/sleep 63; true", { resume })
    const { id, ports, ...facts } = yield* server
    expect(facts).toMatchObject({ cwd, tenant: "chat", engine: "processes", kept: false, inTurn: false, hasLog: true })
    const log = yield* eventually(machine.JobLog({ id }), (found) => found?.latest)
    expect(log).toEqual({ path: `${cwd}/out.log`, latest: `${ports}\n` })
    expect((yield* commands).slice(1)).toEqual(["sleep 61", "sleep 62", "sleep 63"])

    yield* machine.Configure(configFor("processes", { privatePaths: [cwd] }))
    expect(yield* machine.JobLog({ id })).toBeUndefined()
    const { id: pipeline } = yield* job("sleep 62")
    expect(yield* machine.StopJob({ id: pipeline.replace(/-\d+/, "-1") })).toBe(false)
    expect([yield* machine.StopJob({ id: pipeline }), yield* machine.StopJob({ id: pipeline })]).toEqual([true, true])
    expect(yield* reasonFor("sleep 62")).toBe("stop-asked")
    expect((yield* commands).slice(1)).toEqual(["sleep 61", "sleep 63"])
  }),
)

it.scopedLive("a kept job outlasts its session's closing, and any other's end has a reason", () =>
  Effect.gen(function* () {
    const { machine, run, job, commands, reasonFor } = yield* setUp()
    yield* run("background: sleep 61 & sleep 62", { tenant: "one" })
    yield* run("sleep 63 & sleep 64 &", { tenant: "two" })
    const resume = yield* run("background: sleep 65", { tenant: "three" })
    for (const text of ["sleep 63", "sleep 65"]) yield* machine.KeepJob(yield* job(text))

    expect(yield* machine.CloseIdle({})).toBe(2)
    expect([yield* reasonFor("sleep 61"), yield* reasonFor("sleep 64")]).toEqual(["asked", "asked"])
    yield* machine.ShortOfMemory({ megabytes: 2 ** 30 })
    expect(yield* commands).toEqual(["sleep 63", "sleep 65"])
    yield* run("true", { resume, settings: { level: "ask", model: "another" } })
    expect(yield* reasonFor("sleep 65")).toBe("relaunch")
    expect(yield* commands).toEqual(["sleep 63"])
  }),
)

it.scopedLive("idleness ends what was not kept, and the pool's limit spares a server", () =>
  Effect.gen(function* () {
    const { machine, run, job, server, commands, reasonFor } = yield* setUp({
      pool: { backgroundHold: 0, sessions: 1 },
    })
    const serving = yield* run(`${SERVER} &`)
    yield* server
    yield* run("sleep 61 &")
    expect(yield* reasonFor("sleep 61")).toBe("limit")
    expect(yield* commands).toHaveLength(1)

    yield* machine.Configure(configFor("processes"))
    const keeping = yield* run("background: sleep 62")
    yield* machine.KeepJob(yield* job("sleep 62"))
    yield* machine.Configure(configFor("processes", { pool: { idle: 0, backgroundHold: 0, sessions: 9 } }))
    for (const resume of [keeping, serving]) yield* run("true", { resume })
    expect(yield* reasonFor("node")).toBe("idle")
    expect(yield* commands).toEqual(["sleep 62"])
  }),
)

it.scopedLive("a stopped turn's jobs end unless they were kept, and so do a dead engine's", () =>
  Effect.gen(function* () {
    const { machine, cwd, run, job, commands, reasonFor } = yield* setUp()
    yield* machine.StartShell({ id: "own", command: "(sleep 1; sleep 60 &); sleep 60", cwd, tenant: "" })
    yield* begin(machine, "turn", "(sleep 61 & sleep 62 &); sleep 63", { engine: "processes", cwd })
    const kept = yield* job("sleep 61")
    expect(kept.inTurn).toBe(true)
    yield* machine.KeepJob(kept)
    yield* Effect.zipRight(job("sleep 63"), machine.Stop({ turnId: "turn" }))
    expect(yield* reasonFor("sleep 62")).toBe("turn-stopped")
    expect(yield* machine.RunningShells()).toEqual(["own"])

    const resume = yield* run("sleep 64 &")
    yield* begin(machine, "crash", "kill -KILL $PPID", { engine: "processes", cwd, resume })
    expect(yield* reasonFor("sleep 64")).toBe("engine-ended")
    expect(yield* commands).toContain("sleep 61")
  }),
)

it.scopedLive("a kept job holds a retired worker until it is stopped, and a shutdown ends it", () =>
  Effect.gen(function* () {
    const cwd = yield* scratchFolder
    const stage = yield* makeDaemonStage(processEngine)
    const first = yield* stage.bridge("one")
    yield* driving(first.machine, cwd).run("sleep 61 &")
    const { id } = yield* driving(first.machine, cwd).job("sleep 61")
    yield* Effect.zipRight(first.machine.KeepJob({ id }), first.leave)

    const { machine, shutDown } = yield* stage.bridge("two")
    const { run, job, commands } = driving(machine, cwd)
    yield* run("sleep 62 &")
    yield* machine.KeepJob(yield* job("sleep 62"))
    yield* eventually(machine.Health(), ({ sessions }) => sessions === 1)
    expect(yield* commands).toEqual(["sleep 61", "sleep 62"])
    yield* Effect.zipRight(machine.StopJob({ id }), stage.ended(0))
    yield* shutDown
    expect(yield* markedProcesses(stage.folder.markOf((yield* stage.worker(1)).instance))).toEqual([])
  }),
)

it("tells jobs from engines, their servers and their sandboxes, as the real ones arrange them", () => {
  const endpoint = (name = "") =>
    ({ kind: name === "" ? "none" : name.endsWith("log") ? "file" : "channel", name }) as const
  const row = (pid: number, parent: number, group: number, command: string, io = ",", ports: Array<number> = []) => {
    const [stdin, stdout] = io.split(",")
    const times = { started: 0, startedAt: 0, cpuMs: 0, cwd: "", connected: false, isolated: false }
    const streams = { stdin: endpoint(stdin), stdout: endpoint(stdout), stderr: endpoint() }
    return { pid, parent, group, command, ports, ...times, ...streams } satisfies ProcessFacts
  }
  const all = [
    row(10, 5, 10, "node /usr/bin/codex", "a,b"),
    row(11, 10, 10, "codex app-server", "a,b", [4096]),
    row(12, 11, 12, "node mcp.mjs", "c,d"),
    row(13, 12, 13, "chrome --headless", ",", [9222]),
    row(14, 11, 10, "socat UNIX-LISTEN:/tmp/proxy.sock TCP:localhost:1"),
    row(20, 11, 20, "/bin/sh -c start", "e,task.log"),
    row(21, 20, 20, "/usr/bin/bwrap --new-session"),
    row(22, 21, 22, "socat TCP6-LISTEN:3128,fork UNIX-CONNECT:/tmp/proxy.sock", ",", [3128]),
    row(23, 21, 22, "/bin/bash -lc npm start"),
    row(24, 23, 22, "npm start"),
    row(25, 24, 22, "node server.js", ",", [3000, 3000]),
  ]
  const { trees, helpers } = classify(all, 5, new Set())
  expect(trees.map((tree) => [mainProcess(tree).command, portsOf(tree)])).toEqual([["npm start", [3000]]])
  expect(classify(all.slice(2, 5), 5, helpers).trees).toEqual([])
})
