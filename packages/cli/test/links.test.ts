import { appendFileSync, readFileSync, statSync, utimesSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Reply } from "@untether/core"
import type { LinkState, MachineAddress, RemoteMachine } from "@untether/machine"
import { makeLinks } from "@untether/machine/links"
import { Effect, Either, Fiber, Stream } from "effect"
import { vi } from "vitest"
import { begin, configFor, endOf, requestOf } from "../../worker/test/stage.ts"
import { makeFar, useBundle } from "./far.ts"
import { eventually } from "./world.ts"

vi.setConfig({ testTimeout: 120_000 })
const bundle = useBundle()

const open = Effect.fnUntraced(function* (address: MachineAddress, file = bundle) {
  const links = yield* makeLinks({ identity: "a bridge", env: { PATH: "/usr/bin:/bin" }, bundle: file })
  return yield* Effect.tap(links.open("far", address), (machine) => machine.Configure(configFor("scripted")))
})

const stateWhere = ({ state }: RemoteMachine, holds: (state: LinkState) => boolean) =>
  Effect.flatten(Stream.runHead(Stream.filter(state.changes, holds)))
const settled = (machine: RemoteMachine) => stateWhere(machine, ({ _tag }) => _tag !== "Connecting")

const outputOf = Effect.fnUntraced(function* (machine: RemoteMachine, command: string) {
  yield* machine.StartShell({ id: "one", command, cwd: "/", tenant: "chat" })
  yield* machine.ShellState({ id: "one", waitMillis: 60_000 })
  return Buffer.from(yield* machine.ReadShellLog({ id: "one", offset: 0 })).toString()
})

const approve = (machine: RemoteMachine, turnId: string, requestId: string) =>
  Effect.zipRight(machine.Respond({ turnId, requestId, reply: Reply.Approve({}) }), endOf(machine, turnId))

it.scopedLive("a turn outlasts a lost link, and an approval made meanwhile counts", () =>
  Effect.gen(function* () {
    const far = yield* makeFar()
    const machine = yield* open({ exec: far.exec })
    yield* begin(machine, "t", "[[bash: ls]] [[results]]")
    expect(yield* machine.state.get).toMatchObject({ _tag: "Up", home: far.home })
    const requestId = yield* requestOf(machine, "t")
    const workers = far.workers()

    far.cut()
    yield* stateWhere(machine, (state) => state._tag === "Away" && state.why.includes("no route"))
    const approving = yield* Effect.fork(approve(machine, "t", requestId))
    far.mend()
    expect(yield* Fiber.join(approving)).toMatchObject({ answer: "results: approved" })
    expect(far.workers()).toEqual(workers)
  }),
)

it.scopedLive("an upgrade sends the new build, keeps the old one's turns, and prunes what is long unused", () =>
  Effect.gen(function* () {
    const far = yield* makeFar()
    const requestId = yield* Effect.scoped(
      Effect.gen(function* () {
        const machine = yield* open({ exec: far.exec })
        yield* begin(machine, "old", "[[bash: ls]] [[results]]")
        // As after a silent loss, this relay is still there when the next one comes.
        return yield* Effect.tap(requestOf(machine, "old"), far.freeze)
      }),
    )
    const builds = () => far.files().filter((name) => name.startsWith("worker-"))
    const [first = ""] = builds()
    utimesSync(join(far.remote, first), 0, 0)

    const machine = yield* open({ exec: far.exec }, far.write("next.mjs", `${readFileSync(bundle, "utf8")}\n// next`))
    yield* begin(machine, "new", "[[say: fresh]]")
    expect(yield* endOf(machine, "new")).toMatchObject({ answer: "fresh" })
    expect(far.workers()).toHaveLength(2)
    expect(yield* approve(machine, "old", requestId)).toMatchObject({ answer: "results: approved" })
    expect(builds()).toHaveLength(1)
    expect(builds()).not.toContain(first)
  }),
)

it.scopedLive("a build is sent once, to a private folder, and again only if it is damaged", () =>
  Effect.gen(function* () {
    const far = yield* makeFar()
    const visit = Effect.scoped(Effect.flatMap(open({ exec: far.exec }), settled)).pipe(
      Effect.map(({ _tag }) => {
        expect(_tag).toBe("Up")
        const path = join(far.remote, far.files().find((name) => name.startsWith("worker-")) ?? "")
        return { path, inode: statSync(path).ino }
      }),
    )
    const first = yield* visit
    expect([far.remote, first.path].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600])
    expect(yield* visit).toEqual(first)
    appendFileSync(first.path, "throw 1")
    yield* visit
    expect(readFileSync(first.path).equals(readFileSync(bundle))).toBe(true)
    const [relay = 0] = far.relays()
    yield* eventually(() => Either.isLeft(Either.try(() => process.kill(relay, 0))))
  }),
)

it.scopedLive("it has the login shell's environment, past a banner, and guards its own private paths", () =>
  Effect.gen(function* () {
    const far = yield* makeFar({ SHELL: "/bin/sh", SSH_AUTH_SOCK: "/tmp/this-link", SSH_CONNECTION: "passing" })
    far.write(".profile", 'printf "Welcome"; export PATH=/from/profile:$PATH OWN=yes UNTETHER__X=token')
    far.write(".untether/untether.toml", "# another bot's")
    const banner = ["sh", "-c", 'printf "3 updates\\n\\377no newline"; exec "$@"', "sh"]
    const machine = yield* open({ exec: [...banner, ...far.exec] })
    const env = yield* outputOf(machine, 'env; readlink "$SSH_AUTH_SOCK"')
    expect(env).toMatch(/^PATH=.*\/from\/profile:/m)
    expect(env).toContain("/tmp/this-link")
    expect(env).not.toMatch(/UNTETHER__X|UNTETHER_PRINT|SSH_CONNECTION/)
    const secret = far.files().find((name) => name.endsWith("secret"))
    for (const path of [".untether/untether.toml", `.untether/remote/${secret}`]) {
      const asked = machine.DescribeDownload({ root: far.home, denyGlobs: [], path, mostBytes: 1000 })
      expect(yield* Effect.flip(asked)).toMatchObject({ reason: "refused" })
    }
  }),
)

it.scopedLive("what stands in the way is named, with its fix", () =>
  Effect.gen(function* () {
    const far = yield* makeFar()
    const why = (address: MachineAddress, file?: string) =>
      Effect.map(Effect.scoped(Effect.flatMap(open(address, file), settled)), (state) => "why" in state && state.why)
    for (const version of ["v8.1.0", "v18.19.0", "v20.1.0", "v20.18.3", "v21.7.3", "v22.1.0"]) {
      far.write("old/node", `#!/bin/sh\necho ${version}`)
      expect(yield* why({ exec: far.exec, node: "~/old/node" })).toContain(`${version}, which is too old. Install Node`)
    }
    expect(yield* why({ exec: far.exec, node: "'; echo $(id)" })).toMatch(/Node was not found.*correct `node`/)
    expect(yield* why({ exec: ["no-such-program"] })).toMatch(/`no-such-program` could not be started here/)
    expect(yield* why({ exec: ["sh", "-c", 'exec "$0" </dev/null'] })).toMatch(/passes on its input/)
    expect(yield* why({ exec: far.exec }, join(far.home, "absent"))).toMatch(/Install untether again/)
    far.write(".untether", "a file")
    expect(yield* why({ exec: far.exec })).toMatch(/did not start there \(.*ENOTDIR/)
  }),
)
