import { execSync, spawn } from "node:child_process"
import { once } from "node:events"
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import * as RpcGroup from "@effect/rpc/RpcGroup"
import { expect, it } from "@effect/vitest"
import { type Engine, lockFile, MARK, markedProcesses, Reply } from "@untether/core"
import { MachineError } from "@untether/machine"
import { makeClient } from "@untether/machine/client"
import {
  callOver,
  connect,
  DAEMON_CALLS,
  listen,
  PROTOCOL,
  serveCalls,
  WorkerRpcs,
  workerFolder,
} from "@untether/machine/wire"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { makeRepository, scratchFolder } from "@untether/testkit/test-bridge"
import { Chunk, Deferred, Effect, Either, Fiber, Redacted, Stream } from "effect"
import { makeDaemonStage } from "./daemon-stage.ts"
import { shell } from "./shell-engine.ts"
import { begin, endOf, eventually, journalOf, requestFor, requestOf, untilBegun } from "./stage.ts"

const approve = Reply.Approve({})

/** A scripted engine that shows its private paths and its sessions, which have background work while `busy` is set. */
const watched = () => {
  const scripted = scriptedEngine()
  const seen = { busy: false, open: 0, mostOpen: 0, guarded: [] as ReadonlyArray<string> }
  const count = (change: number) =>
    Effect.sync(() => {
      seen.open += change
      seen.mostOpen = Math.max(seen.mostOpen, seen.open)
    })
  const engine: Engine = {
    ...scripted.engine,
    configure: (table) =>
      Either.map(scripted.engine.configure(table), (make) => (host) => {
        seen.guarded = host.guarded
        return Effect.map(make(host), (driver) => ({
          ...driver,
          open: (options) =>
            Effect.zipRight(
              Effect.acquireRelease(count(1), () => count(-1)),
              Effect.map(driver.open(options), (session) => ({ ...session, busy: Effect.sync(() => seen.busy) })),
            ),
        }))
      }),
  }
  return { ...scripted, engine, seen }
}

it.scopedLive("no worker is started just to say that there is nothing", () =>
  Effect.gen(function* () {
    const { bridge, started } = yield* makeDaemonStage(scriptedEngine().engine)
    const { machine, shutDown } = yield* bridge()
    yield* Effect.forkScoped(Stream.runDrain(machine.Watch()))
    expect(yield* machine.Turns()).toEqual([])
    expect(yield* machine.CloseIdle({})).toBe(0)
    expect(yield* machine.IsLive({ engine: "scripted", sessionId: "s" })).toBe(false)
    expect(yield* machine.Commands({ engine: "scripted" })).toEqual([])
    expect(yield* machine.Health()).toMatchObject({ sessions: 0, processes: 0 })
    yield* Effect.zipRight(machine.Stop({ turnId: "a" }), machine.Forget({ ids: ["a"] }))
    expect((yield* Effect.flip(journalOf(machine, "a")))._tag).toBe("UnknownTurn")
    yield* shutDown
    expect(started).toEqual([])
  }),
)

it.scopedLive("a turn and its request outlive their bridge, even in a folder too deep for a socket's path", () =>
  Effect.gen(function* () {
    const cwd = process.cwd()
    const { bridge, started } = yield* makeDaemonStage(scriptedEngine().engine, { under: "deep".repeat(40) })
    const first = yield* bridge()
    yield* begin(first.machine, "a", "[[bash: make]] [[results]]")
    const requestId = yield* requestOf(first.machine, "a")
    yield* first.leave
    const { machine } = yield* bridge()
    expect(yield* machine.Turns()).toEqual(["a"])
    yield* machine.Respond({ turnId: "a", requestId, reply: approve })
    expect((yield* endOf(machine, "a")).answer).toBe("results: approved")
    expect([started.length, process.cwd()]).toEqual([1, cwd])
  }),
)

it.scopedLive("its files are private, and a connection without the secret is closed unheard", () =>
  Effect.gen(function* () {
    const { engine, seen } = watched()
    const { bridge, folder, worker } = yield* makeDaemonStage(engine)
    const { machine } = yield* bridge()
    yield* begin(machine, "a", "[[hang]]")
    const path = folder.socketOf((yield* worker(0)).instance)
    const modes = [folder.path, path, join(folder.path, "secret")].map((file) => statSync(file).mode & 0o777)
    expect(modes).toEqual([0o700, 0o600, 0o600])
    expect(seen.guarded).toContain(folder.path)

    const { methods } = yield* callOver(yield* connect(path, Redacted.make("0".repeat(64))), WorkerRpcs)
    expect((yield* Effect.flip(methods.Forget({ ids: ["a"] })))._tag).toBe("LinkLost")
    expect(yield* machine.Turns()).toEqual(["a"])
  }),
)

it.scopedLive("a new Hello displaces a link, whose streams and calls then go on from where they were", () =>
  Effect.gen(function* () {
    const { engine, turns } = scriptedEngine()
    const { bridge, folder, worker } = yield* makeDaemonStage(engine)
    const { machine } = yield* bridge()
    const steps = "[[bash: one]] [[sleep: 10]] ".repeat(30)
    yield* begin(machine, "a", `${steps} [[later: 50 | by itself]]`, { settings: { level: "full" } })
    const { instance } = yield* worker(0)
    const displace = Effect.gen(function* () {
      const other = yield* callOver(yield* connect(folder.socketOf(instance), yield* folder.secret), WorkerRpcs)
      expect(yield* other.methods.Hello()).toMatchObject({ protocol: PROTOCOL, instance, build: "one" })
      yield* other.closed
    }).pipe(Effect.scoped)
    const reading = yield* Effect.fork(journalOf(machine, "a"))
    const watching = yield* Effect.fork(Stream.runCollect(Stream.take(machine.Watch(), 2)))
    yield* Effect.repeatN(Effect.delay(displace, 20), 5)
    expect(yield* Fiber.join(reading)).toEqual(yield* journalOf(machine, "a"))

    yield* Stream.runHead(machine.Watch())
    yield* displace
    yield* begin(machine, "b", "[[later: 50 | again]]", { context: "second" })
    expect(Chunk.toReadonlyArray(yield* Fiber.join(watching)).map(({ context }) => context)).toEqual(["", "second"])
    expect(turns).toHaveLength(2)
  }),
)

it.scopedLive("with no bridge it ends once its work is done, and the next finds what it left in the archive", () =>
  Effect.gen(function* () {
    const { bridge, ended, folder, started } = yield* makeDaemonStage(scriptedEngine().engine, { linger: 1500 })
    const first = yield* bridge()
    yield* begin(first.machine, "a/1", "[[hang]]")
    const steer = {
      turnId: "a/1",
      steerId: "s",
      prompt: { text: "[[sleep: 50]] [[say: precious]] [[later: 10 | by itself]]" },
    }
    yield* first.machine.Steer(steer)
    yield* begin(first.machine, "slow", "[[sleep: 2000]] [[say: slow]]")
    yield* first.leave
    yield* ended(0)
    writeFileSync(join(folder.archive, "torn.json"), "{")

    const { machine, leave } = yield* bridge()
    expect([...(yield* machine.Turns())].sort()).toEqual(["a/1", "slow"])
    expect((yield* endOf(machine, "a/1")).answer).toBe("precious")
    expect((yield* endOf(machine, "slow")).answer).toBe("slow")
    expect(yield* machine.Steer(steer)).toBe("taken")
    const { turnId } = yield* Effect.flatten(Stream.runHead(machine.Watch()))
    expect((yield* endOf(machine, turnId)).answer).toBe("by itself")
    yield* machine.Forget({ ids: ["a/1", "slow", turnId] })
    expect(readdirSync(folder.archive)).toEqual(["torn.json.unread"])
    yield* Effect.zipRight(leave, ended(1))
    expect(yield* (yield* bridge()).machine.Turns()).toEqual([])
    expect(started).toHaveLength(2)
  }),
)

it.scopedLive("background work keeps a worker that has no bridge", () =>
  Effect.gen(function* () {
    const { engine, seen } = watched()
    const { bridge, ended } = yield* makeDaemonStage(engine, { linger: 1500 })
    const { machine, leave } = yield* bridge()
    seen.busy = true
    yield* Effect.all([begin(machine, "a", ""), endOf(machine, "a"), leave, Effect.sleep(2000)])
    expect(seen.open).toBe(1)
    seen.busy = false
    yield* ended(0)
    expect(seen.open).toBe(0)
  }),
)

it.scopedLive(
  "when a worker ends, its running turns are unknown, its ended ones are found, and the next turn runs",
  () =>
    Effect.gen(function* () {
      const { bridge, end } = yield* makeDaemonStage(scriptedEngine().engine)
      const { machine } = yield* bridge()
      yield* Effect.zipRight(begin(machine, "done", "[[say: kept]]"), endOf(machine, "done"))
      yield* begin(machine, "a", "alpha [[bash: make]]", { resume: "scripted-1" })
      const requestId = yield* requestOf(machine, "a")
      const following = yield* Effect.fork(Effect.flip(journalOf(machine, "a")))
      yield* end(0)
      expect((yield* Fiber.join(following))._tag).toBe("UnknownTurn")
      expect((yield* Effect.flip(machine.Respond({ turnId: "a", requestId, reply: approve })))._tag).toBe("UnknownTurn")
      expect((yield* endOf(machine, "done")).answer).toBe("kept")
      yield* begin(machine, "b", "beta [[history]]", { resume: "scripted-1" })
      expect((yield* endOf(machine, "b")).answer).toMatch(/alpha; beta/)
    }),
)

it.scopedLive("the processes of a dead worker are ended, but not from a copy of its folder", () =>
  Effect.gen(function* () {
    const { bridge, folder } = yield* makeDaemonStage(scriptedEngine().engine)
    yield* folder.secret
    writeFileSync(folder.lockOf("dead"), "1")
    const mark = folder.markOf("dead")
    const tool = yield* Effect.acquireRelease(
      Effect.sync(() => spawn("sleep", ["60"], { env: { PATH: process.env.PATH, [MARK]: `${mark}/engine` } })),
      (child) => Effect.sync(() => child.kill()),
    )
    yield* Effect.promise(() => once(tool, "spawn"))
    const copy = workerFolder(join(yield* scratchFolder, "copy"))
    cpSync(folder.path, copy.path, { recursive: true })
    yield* (yield* makeClient({ folder: copy, build: "one", start: () => Effect.never })).machine.Turns()
    expect(yield* markedProcesses(mark)).toEqual([tool.pid])

    yield* (yield* bridge()).machine.Turns()
    expect(yield* markedProcesses(mark)).toEqual([])
    expect(existsSync(folder.lockOf("dead"))).toBe(false)
  }),
)

it.scopedLive("shutting down waits until the worker and all its processes have gone", () =>
  Effect.gen(function* () {
    const { bridge, folder, worker } = yield* makeDaemonStage(shell)
    const cwd = yield* scratchFolder
    const { machine, shutDown } = yield* bridge()
    yield* begin(machine, "a", "hang", { engine: "shell", cwd })
    const mark = folder.markOf((yield* worker(0)).instance)
    yield* eventually(
      Effect.sync(() => existsSync(join(cwd, "hang"))),
      Boolean,
    )
    yield* shutDown
    expect(yield* markedProcesses(mark)).toEqual([])
    expect(readdirSync(folder.path)).toEqual(["secret"])
    expect((yield* Effect.flip(machine.OpenTurn(requestFor("b")))).message).toMatch(/stopping/)
  }),
)

it.scopedLive("a turn that comes with its prompt runs once, even if it is sent again to a later worker", () =>
  Effect.gen(function* () {
    const agent = scriptedEngine()
    const { bridge, end, folder } = yield* makeDaemonStage(agent.engine)
    const { machine } = yield* bridge()
    const send = (turnId: string) => machine.SendTurn({ ...requestFor(turnId), prompt: { text: "[[hang]]" } })
    yield* Effect.all([send("a/1"), send("a/1")], { concurrency: 2 })
    yield* untilBegun(machine, "a/1")
    yield* end(0)
    expect((yield* Effect.flip(send("a/1")))._tag).toBe("UnknownTurn")

    yield* Effect.zipRight(machine.Stop({ turnId: "b/1" }), send("b/1"))
    expect((yield* endOf(machine, "b/1")).outcome).toBe("cancelled")
    expect(agent.turns).toHaveLength(1)
    yield* machine.Forget({ ids: ["a/1", "b/1"] })
    expect(readdirSync(folder.taken)).toEqual([])
  }),
)

it.scopedLive("after an upgrade the old worker finishes its turns and ends, and new sessions go to a new one", () =>
  Effect.gen(function* () {
    const { bridge, ended, started } = yield* makeDaemonStage(scriptedEngine().engine)
    const old = yield* bridge("one")
    yield* begin(old.machine, "a", "alpha [[bash: make]]")
    yield* old.machine.OpenTurn(requestFor("opened"))
    const requestId = yield* requestOf(old.machine, "a")
    yield* old.leave

    const { machine } = yield* bridge("two")
    yield* Effect.zipRight(begin(machine, "opened", ""), endOf(machine, "opened"))
    expect(started).toHaveLength(1)
    yield* begin(machine, "b", "[[hang]]")
    yield* untilBegun(machine, "b")
    expect(started.map(({ build }) => build)).toEqual(["one", "two"])
    yield* machine.Respond({ turnId: "a", requestId, reply: approve })
    expect((yield* endOf(machine, "a")).outcome).toBe("done")
    yield* machine.Forget({ ids: ["a", "opened"] })
    yield* ended(0)
    expect(yield* machine.Turns()).toEqual(["b"])
  }),
)

it.scopedLive("a session stays with the old worker while it has background work, and is never open twice", () =>
  Effect.gen(function* () {
    const { engine, seen } = watched()
    const { bridge, ended, started } = yield* makeDaemonStage(engine)
    const old = yield* bridge("one")
    seen.busy = true
    yield* Effect.all([begin(old.machine, "a", "alpha"), endOf(old.machine, "a"), old.leave])

    const { machine } = yield* bridge("two")
    const say = (id: string) =>
      Effect.zipRight(begin(machine, id, `${id} [[history]]`, { resume: "scripted-1" }), endOf(machine, id))
    yield* say("beta")
    expect(started).toHaveLength(1)
    seen.busy = false
    expect((yield* say("gamma")).answer).toBe("history: alpha; beta; gamma")
    expect([started.length, seen.mostOpen]).toEqual([2, 1])
    yield* Effect.zipRight(machine.Forget({ ids: ["a", "beta"] }), ended(0))
  }),
)

it.scopedLive("a worker of another protocol is let finish before any other starts", () =>
  Effect.gen(function* () {
    const { bridge, folder, started } = yield* makeDaemonStage(scriptedEngine().engine)
    const [listening, retired, finished] = [
      yield* Effect.makeLatch(),
      yield* Deferred.make<boolean>(),
      yield* Effect.makeLatch(),
    ]
    const older = Effect.gen(function* () {
      const secret = yield* folder.secret
      yield* lockFile(folder.lockOf("older"))
      yield* listen(folder.socketOf("older"), secret, (socket) =>
        serveCalls(socket, RpcGroup.make(...DAEMON_CALLS), {
          Hello: () => Effect.succeed({ protocol: 0, instance: "older", build: "zero", methods: [], turns: ["a"] }),
          Retire: ({ now }) => Effect.asVoid(Deferred.succeed(retired, now)),
        }),
      )
      yield* Effect.zipRight(listening.open, finished.await)
    })
    yield* Effect.zipRight(Effect.forkScoped(Effect.scoped(older)), listening.await)
    const { machine } = yield* bridge()
    const next = yield* Effect.fork(Effect.zipRight(begin(machine, "b", ""), endOf(machine, "b")))
    expect(yield* retired).toBe(false)
    expect(started).toEqual([])
    yield* finished.open
    expect((yield* Fiber.join(next)).outcome).toBe("done")
  }),
)

it.scopedLive("a worker that cannot start fails the call that needed it, with the reason", () =>
  Effect.gen(function* () {
    const root = yield* scratchFolder
    const start = () => new MachineError({ message: "No such program." })
    const open = (path: string) =>
      Effect.flatMap(makeClient({ folder: workerFolder(path), build: "one", start }), ({ machine }) =>
        Effect.flip(machine.OpenTurn(requestFor("a"))),
      )
    mkdirSync(join(root, "open"), { mode: 0o755 })
    expect((yield* open(join(root, "open"))).message).toBe("No such program.")
    expect(statSync(join(root, "open")).mode & 0o777).toBe(0o700)
    writeFileSync(join(root, "file"), "")
    expect((yield* open(join(root, "file"))).message).toMatch(/file cannot be used/)
  }),
)

it.scopedLive("a git step that is repeated after an upgrade joins the old worker's, and its hook runs once", () =>
  Effect.gen(function* () {
    const root = yield* scratchFolder
    const project = yield* makeRepository(join(root, "app"))
    const [runs, go] = [join(root, "runs"), join(root, "go")]
    const hook = `#!/bin/sh\necho ran >> ${runs}\nuntil [ -e ${go} ]; do sleep 0.05; done\n`
    writeFileSync(join(project, ".git/hooks/pre-commit"), hook, { mode: 0o755 })
    writeFileSync(join(project, "README.md"), "changed\n")
    execSync("git config user.name test && git config user.email test@example.com", { cwd: project })
    const request = {
      folder: { directory: project, denyGlobs: [], outbox: ".outbox" },
      step: { _tag: "Commit" },
      busy: [],
    } as const

    const stage = yield* makeDaemonStage(scriptedEngine().engine)
    const first = yield* stage.bridge("one")
    const { state } = yield* first.machine.PlanGit(request)
    const step = { ...request, callId: "commit-1", state, message: "Change it" }
    yield* Effect.forkScoped(Effect.exit(first.machine.RunGit(step)))
    yield* eventually(
      Effect.sync(() => existsSync(runs)),
      Boolean,
    )
    yield* first.leave

    const { machine } = yield* stage.bridge("two")
    const repeat = yield* Effect.fork(machine.RunGit(step))
    expect(yield* machine.LongCalls()).toEqual(["commit-1"])
    writeFileSync(go, "")
    expect(yield* repeat).toMatchObject({ result: "done" })
    expect(readFileSync(runs, "utf8")).toBe("ran\n")
    expect(stage.started).toHaveLength(1)
  }),
)
