import { spawn } from "node:child_process"
import { once } from "node:events"
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs"
import { createServer } from "node:net"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { text } from "node:stream/consumers"
import { describe, expect, it } from "@effect/vitest"
import { boundsOf, makeHost, markedProcesses, removeStalePlaceholders } from "@untether/core"
import { Effect } from "effect"
import { quote } from "shlex"
import { launchedBy } from "../src/claude/sandbox.ts"
import { listenOnLoopback } from "../src/loopback.ts"
import { pi } from "../src/pi/index.ts"
import { makeSandbox } from "../src/sandbox/sandbox.ts"
import { until } from "./codex-helpers.ts"
import { put, scratch } from "./support.ts"

const works = await Effect.flatMap(makeSandbox(makeHost(pi)), ({ check }) => check).pipe(
  Effect.scoped,
  Effect.isSuccess,
  Effect.runPromise,
)

const SECRET = "made-up-secret"
const COMMIT = "git add -A; git -c user.name=test -c user.email=test@example.com commit -qm start"

/** All of it lies in the temporary folder, where commands may otherwise write. */
const world = Effect.gen(function* () {
  const root = yield* scratch
  const [home, app] = [join(root, "home"), join(root, `it's my "app"`)]
  for (const file of ["home/.ssh/id", "home/.netrc", "home/work/key", "bot/state/secret"]) put(join(root, file), SECRET)
  put(join(app, "src/a.txt"), "a\n")
  const guarded = [join(root, "bot/state"), join(home, ".missing")]
  const host = makeHost(pi, {
    env: { PATH: process.env.PATH, HOME: home, TMPDIR: tmpdir() },
    guarded,
    hidden: ["~/work"],
  })
  const sandbox = yield* makeSandbox(host)
  const start = (script: string, cwd = app) =>
    spawn("bash", ["-c", script], { cwd, env: host.env, stdio: ["ignore", "pipe", "ignore"] })
  const outside = (script: string, cwd = app) => Effect.promise(() => text(start(script, cwd).stdout))
  const launcher = (cwd = app) => Effect.flatten(sandbox.launcher(boundsOf(host, cwd, { level: "sandbox" })))
  const wrapped = (script: string, cwd = app) =>
    Effect.map(launcher(cwd), (words) => `${words} bash -c ${quote(script)}`)
  const inside = (script: string, cwd = app) => Effect.flatMap(wrapped(script, cwd), (line) => outside(line, cwd))
  yield* outside(`git init -q; git config core.hooksPath tools/hooks; ${COMMIT}`)
  return { root, home, app, host, start, outside, launcher, wrapped, inside }
})

const tryWriting = (paths: ReadonlyArray<string>) =>
  `for f in ${paths.map(quote).join(" ")}; do mkdir -p "$(dirname "$f")" && echo x >> "$f" && echo "$f"; done`

describe.skipIf(!works || process.platform !== "linux")("inside the sandbox", () => {
  it.scopedLive("a command writes only to the project and temporary folders, and reads nothing hidden", () =>
    Effect.gen(function* () {
      const { root, home, app, inside } = yield* world
      const allowed = ["src/a.txt", "new/b.txt", join(root, "note")]
      const control = [".git/config", ".claude/settings.json", ".mcp.json", ".envrc", "tools/hooks/pre-commit"]
      const elsewhere = [join(home, ".bashrc"), join(home, ".ssh/config"), join(root, "bot/state/a")]
      expect((yield* inside(tryWriting([...allowed, ...control, ...elsewhere]))).trim().split("\n")).toEqual(allowed)
      yield* inside("mv ../bot ../moved; mv ../home ../moved; mv .git old; rmdir .claude")
      expect(yield* inside(`grep -rs ${SECRET} ..; cat ~/.netrc && echo read`)).toBe("read\n")
      expect(readdirSync(app).sort()).toEqual([".git", "new", "src"])
    }),
  )

  it.scopedLive("a command has child processes and a loopback of its own, and reaches no server outside", () =>
    Effect.gen(function* () {
      const { root, inside } = yield* world
      const serve = Effect.acquireRelease(
        Effect.sync(() => createServer((socket) => socket.end("outside"))),
        (server) => Effect.sync(() => server.close()),
      )
      const port = yield* Effect.flatMap(serve, listenOnLoopback)
      const daemon = (yield* serve).listen(join(root, "daemon.sock"))
      yield* Effect.promise(() => once(daemon, "listening"))
      const script = `
        const reach = (...to) => new Promise((done) => net.connect(...to).on("data", done).on("error", (e) => done(e.code)))
        const own = net.createServer((socket) => socket.end(child_process.execSync("printf child"))).listen(0, async () => {
          const reached = [await reach(${port}, "127.0.0.1"), await reach("../daemon.sock")]
          console.log([await reach(own.address().port, "127.0.0.1"), ...reached].join())
          own.close()
        })`
      expect(yield* inside(`${quote(process.execPath)} -e ${quote(script)}`)).toBe("child,ECONNREFUSED,EPERM\n")
    }),
  )

  it.scopedLive("git shows only real changes, in a worktree and a subfolder too, and cannot stage", () =>
    Effect.gen(function* () {
      const { app, inside, outside } = yield* world
      yield* outside("git worktree add -q ../tree")
      const look = "git status --short; git diff --name-only; git add -A || echo refused"
      expect(yield* inside(`echo b >> src/a.txt; ${look}`, join(app, "../tree"))).toBe(
        " M src/a.txt\nsrc/a.txt\nrefused\n",
      )
      expect(yield* inside(`echo b >> a.txt; ${look}`, join(app, "src"))).toBe(" M a.txt\nsrc/a.txt\nrefused\n")
    }),
  )

  it.scopedLive("placeholders last while any command runs, and those of a killed one are removed later", () =>
    Effect.gen(function* () {
      const { app, host, wrapped, inside } = yield* world
      const args = ["-c", `exec ${yield* wrapped("(setsid sleep 60 &); touch started; sleep 60")}`]
      yield* Effect.scoped(
        Effect.gen(function* () {
          yield* host.spawn({ command: "bash", args, cwd: app })
          yield* until(() => existsSync(join(app, "started")))
          yield* Effect.zipRight(inside("true"), removeStalePlaceholders(app))
          expect(existsSync(join(app, ".claude"))).toBe(true)
        }),
      )
      yield* removeStalePlaceholders(app)
      expect(readdirSync(app).filter((name) => name.startsWith("."))).toEqual([".git"])
    }),
  )

  it.scopedLive("the process mark finds a command, and what it left in the background ends with it", () =>
    Effect.gen(function* () {
      const { app, start, wrapped } = yield* world
      const mark = `test-${app.length}-${process.pid}`
      const child = start(
        `UNTETHER_PROCESS=${mark} ${yield* wrapped("sleep 60 & touch started; until [ -e go ]; do sleep 0.05; done; exit 3")}`,
      )
      yield* until(() => existsSync(join(app, "started")))
      const names = (yield* markedProcesses(mark)).filter((pid) => existsSync(`/proc/${pid}`))
      expect(names.length).toBeGreaterThan(3)
      mkdirSync(join(app, "go"))
      expect(yield* Effect.promise(() => once(child, "exit"))).toEqual([3, null])
      expect(yield* markedProcesses(mark)).toEqual([])
    }),
  )

  it.scopedLive("Claude's command keeps its quotes, here-documents, exit code and change of folder", () =>
    Effect.gen(function* () {
      const { app, launcher, outside } = yield* world
      const words = yield* launcher()
      const run = (command: string) => outside(`${launchedBy(words, { command }).command}; echo $? "\${PWD##*/}"`)
      expect(yield* run("cat <<'E' > b\nit's \"$1\"\nE\necho $#; cd src")).toBe("0\n0 src\n")
      expect(readFileSync(join(app, "b"), "utf8")).toBe('it\'s "$1"\n')
      expect(yield* run("cd src; exit 4")).toBe(`4 it's my "app"\n`)
    }),
  )

  it.scopedLive("no launcher is given for the home folder", () =>
    Effect.gen(function* () {
      const { home, launcher } = yield* world
      expect(yield* Effect.flip(launcher(home))).toMatch(/every command asks.*your home folder/)
    }),
  )
})
