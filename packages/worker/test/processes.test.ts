import { randomUUID } from "node:crypto"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { expect, it } from "@effect/vitest"
import { markedProcesses } from "@untether/core"
import { Effect } from "effect"
import { areIdle } from "../src/processes/idleness.ts"
import { fromListings } from "../src/processes/processes.ts"
import { makeWorker } from "../src/worker.ts"
import { shell } from "./shell-engine.ts"
import { begin, configFor, endOf, eventually } from "./stage.ts"

it.scopedLive("a stop ends what its turn detached, and spares what an earlier turn left running", () =>
  Effect.gen(function* () {
    const cwd = yield* (yield* FileSystem).makeTempDirectoryScoped()
    const mark = randomUUID()
    const { methods: machine } = yield* makeWorker({ engines: [shell], env: process.env, mark })
    const pidOf = (name: string) =>
      eventually(
        Effect.try(() => Number(readFileSync(join(cwd, name), "utf8"))),
        Boolean,
      )
    yield* machine.Configure(configFor("shell"))
    yield* begin(machine, "first", "server", { engine: "shell", cwd })
    expect((yield* endOf(machine, "first")).outcome).toBe("done")
    const server = yield* pidOf("server")
    expect(yield* areIdle(mark)).toBe(true)

    yield* begin(machine, "second", "hang", { engine: "shell", cwd, resume: "s" })
    const stray = yield* pidOf("hang")
    yield* machine.Stop({ turnId: "second" })
    expect(yield* eventually(markedProcesses(mark), (pids) => !pids.includes(stray))).toContain(server)
  }).pipe(Effect.provide(NodeFileSystem.layer)),
)

it("reads the listings of macOS", () =>
  expect(
    fromListings("  12     1 1-02:00:05   0:01.50\n  13    12      00:07   0:00.00\n", "p12\nfcwd\nn/a b\n", "13\n"),
  ).toEqual([
    { pid: 12, parent: 1, ageMs: 93_605_000, cpuMs: 1500, cwd: "/a b", connected: false },
    { pid: 13, parent: 12, ageMs: 7000, cpuMs: 0, cwd: "", connected: true },
  ]))
