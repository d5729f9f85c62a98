import { randomUUID } from "node:crypto"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import * as NodeFileSystem from "@effect/platform-node/NodeFileSystem"
import { expect, it } from "@effect/vitest"
import { markedProcesses } from "@untether/core"
import { Effect } from "effect"
import { areIdle } from "../src/processes/idleness.ts"
import { macos } from "../src/processes/macos.ts"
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

it("reads macOS's processes from stand-ins for `ps` and `lsof`", async () => {
  const ps = [
    "   12     1    12 Ss   0:01.50 Sat Jan  2 08:00:00 2027     node server.js --port 3000",
    "   13    12    12 S   0:00.00 Sun Jan 10 08:00:01 2027     tee a b",
    "   14    12    12 Z   0:00.00 Sun Jan 10 08:00:01 2027     <defunct>",
  ]
  const lsof = [
    ...["p12", "fcwd", "tDIR", "n/a b", "f0", "tCHR", "n/dev/null", "f1", "tPIPE", "d0x1", "n->0x2"],
    ...["f2", "tCHR", "n/dev/ttys001", "f21", "tIPv6", "d0x9", "n[::1]:3000", "TST=LISTEN", "TQR=0"],
    ...["p13", "f0", "tPIPE", "d0x2", "n->0x1", "f1", "tREG", "n/a b/out.log"],
    ...["f5", "tIPv4", "n127.0.0.1:5000->127.0.0.1:3000", "TST=ESTABLISHED"],
  ]
  const inspector = macos(async (program) => `${(program === "/bin/ps" ? ps : lsof).join("\n")}\n`)
  const pipe = { kind: "channel", name: "0x1,0x2" }
  expect(await inspector.inspect([12, 13, 14])).toMatchObject([
    {
      ...{ pid: 12, parent: 1, group: 12, startedAt: Date.UTC(2027, 0, 2, 8), cpuMs: 1500 },
      ...{ command: "node server.js --port 3000", cwd: "/a b", ports: [3000], connected: false },
      ...{ stdin: { kind: "none" }, stdout: pipe, stderr: { kind: "terminal" } },
    },
    { pid: 13, cwd: "", ports: [], connected: true, stdin: pipe, stdout: { kind: "file", name: "/a b/out.log" } },
  ])
  expect((await inspector.lineages()).map(({ pid }) => pid)).toEqual([12, 13])
})
