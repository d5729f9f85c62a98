import { execFileSync } from "node:child_process"
import { randomUUID } from "node:crypto"
import { existsSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { Runs, Scheduler } from "@untether/bridge/api"
import { type MachineMethods, TurnRequest, type UnpromptedTurn } from "@untether/machine"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, makeRepository, scratchFolder, startTestBridge } from "@untether/testkit/test-bridge"
import { linksTo, makeTestMachine, type TestMachine } from "@untether/testkit/test-machines"
import { Effect, Queue, Schema, Stream } from "effect"
import { makeTwoMachines, startTwoMachines } from "./machines-support.ts"

const AWAY = /^queued[\s\S]*Waiting for far, which is away/

const firstTurn = ({ calls }: TestMachine) =>
  Schema.decodeUnknownSync(TurnRequest)(calls.find(({ name }) => name === "SendTurn")?.payload)

describe("a project on another machine", () => {
  it.scopedLive("runs there, in a session of its own, and says so", () =>
    Effect.gen(function* () {
      const { ask, command, agent, farAgent, api, far, home } = yield* startTwoMachines()
      const first = yield* ask("/api alpha")
      expect(first.text).toMatch(/dir: api on far/)
      expect(farAgent.turns.map(({ cwd }) => cwd)).toEqual([api])
      expect((yield* ask("/app gamma [[history]]")).text).toMatch(/history: gamma\n[\s\S]*dir: app on local/)
      expect((yield* ask("beta [[history]]", { replyTo: first.id })).text).toMatch(/alpha; beta/)
      expect(agent.turns).toHaveLength(1)

      const configured = far.calls.find(({ name }) => name === "Configure")?.payload
      expect(configured).toMatchObject({ privatePaths: expect.arrayContaining([join(home, ".untether")]) })
      expect((yield* command("/machines")).text).toMatch(/far · up[\s\S]*engines: scripted\nprojects: \/api/)
      expect((yield* command("/health")).text).toMatch(/far: up.*1 live session/)
    }),
  )

  it.scopedLive("follows a pasted resume line to its machine", () =>
    Effect.gen(function* () {
      const { ask, command } = yield* startTwoMachines({ chat: { show_resume_line: true } })
      const line = (yield* ask("/api alpha")).text.split("\n").at(-1)
      expect(line).toMatch(/^↩️ .* on far$/)
      expect((yield* ask(`beta [[history]]\n${line}`)).text).toMatch(/alpha; beta[\s\S]*api on far/)
      expect((yield* command(`/app beta\n${line}`)).text).toMatch(/session is on the machine far.*\/api/)
    }),
  )

  it.scopedLive("has its worktrees, diff, undo, git, shell, files and sessions there", () =>
    Effect.gen(function* () {
      const world = yield* startTwoMachines({ chat: { files: { enabled: true } }, config: { permissions: "full" } })
      const { ask, command, chat, offers, api } = world
      const made = join(api, ".worktrees/feat/x/new.txt")
      yield* command("/ctx set api @feat/x")
      yield* ask("[[write: new.txt | hello]]")
      expect((yield* command("/diff")).text).toContain("+hello")
      expect((yield* command("/diff all")).text).toContain("+hello")
      expect((yield* command("/git")).text).toContain("feat/x")
      expect(
        (yield* command("/browse")).buttons
          .flat()
          .map(({ label }) => label)
          .join(),
      ).toContain("new.txt")
      expect((yield* command("/file get new.txt")).text).toContain("new.txt")
      yield* chat.say("/sh pwd")
      yield* chat.waitFor(/code\/api\/\.worktrees\/feat\/x/)
      expect((yield* command("/sessions")).text).toMatch(/Recent scripted sessions/)
      expect((yield* command("/usage")).text).toContain("scripted on far")
      expect((yield* command("/jobs")).text).toBe("Nothing has been left running here.")
      yield* chat.tap(yield* command("/undo"), /Undo/)
      yield* offers(/Redo/)
      expect(existsSync(made)).toBe(false)

      yield* ask("[[write: .untether-outbox/report.txt | sent]]")
      yield* chat.waitFor(/📎 report\.txt/)
    }),
  )

  it.scopedLive("refuses an engine that only the bridge's machine has", () =>
    Effect.gen(function* () {
      const { command, ask } = yield* startTwoMachines({ engines: [scriptedEngine("other").engine] })
      expect((yield* command("/api /other hello")).text).toMatch(/On far: .*not installed/)
      expect((yield* ask("/app /other hello")).text).toMatch(/^done/)
    }),
  )

  it.scopedLive("waits for no answer before it sends a follow-up, even on a branch", () =>
    Effect.gen(function* () {
      let isFollowUp = false
      const unanswered = <A, E>(call: Effect.Effect<A, E>) => (isFollowUp ? Effect.zipRight(call, Effect.never) : call)
      const { ask, command } = yield* startTwoMachines({
        config: { watchdog: { prespawn_ram_block_mb: 1 } },
        worker: (worker) => ({
          ...worker,
          DirectoryFor: (request) => unanswered(worker.DirectoryFor(request)),
          IsDirectory: (request) => unanswered(worker.IsDirectory(request)),
          ShortOfMemory: (request) => unanswered(worker.ShortOfMemory(request)),
          OpenTurn: (request) => unanswered(worker.OpenTurn(request)),
        }),
      })
      yield* ask("/api first")
      yield* command("/ctx set api @feat/x")
      yield* ask("alpha")
      isFollowUp = true
      expect((yield* ask("beta [[history]]")).text).toContain("alpha; beta")
      yield* command("/ctx clear")
      expect((yield* ask("/api second [[history]]")).text).toContain("first; second")
    }),
  )

  it.scopedLive("follows a branch that has lost its worktree, or moved, since the last prompt", () =>
    Effect.gen(function* () {
      const { ask, command, api, farAgent } = yield* startTwoMachines()
      const worktree = join(api, ".worktrees/feat/x")
      const git = (...args: Array<string>) => execFileSync("git", args, { cwd: api, stdio: "ignore" })
      yield* command("/ctx set api @feat/x")
      yield* ask("one")
      git("worktree", "remove", worktree)
      expect((yield* ask("two")).text).toMatch(/^done/)
      expect(existsSync(worktree)).toBe(true)
      git("worktree", "remove", worktree)
      git("switch", "feat/x")
      yield* ask("three")
      expect(farAgent.turns.map(({ cwd }) => cwd)).toEqual([worktree, worktree, api])
    }),
  )

  it.scopedLive("never runs a prompt that was cancelled on a link that had gone silent", () =>
    Effect.gen(function* () {
      const { ask, chat, far, replyTo, farAgent, bridge } = yield* startTwoMachines()
      yield* ask("/api first")
      yield* Effect.repeat(Effect.sleep(5), { until: () => far.calls.some(({ name }) => name === "Forget") })
      yield* far.freeze
      const sent = yield* chat.say("/api second")
      const runs = yield* bridge.use(Runs)
      yield* Effect.repeat(Effect.sleep(5), { until: () => runs.all().some(({ status }) => status.turn?.atOnce) })
      yield* far.cut
      yield* chat.say("/cancel")
      yield* replyTo(sent, /This stops when it is back/)
      yield* far.mend
      yield* replyTo(sent, /^cancelled/)
      expect(farAgent.turns).toHaveLength(1)
    }),
  )

  it.scopedLive("takes an /at while its machine is away", () =>
    Effect.gen(function* () {
      const { far, bridge, command } = yield* startTwoMachines()
      yield* far.cut
      const { chat } = yield* command("/at 2h /api @feat/x later")
      const pending = yield* bridge.use(Effect.flatMap(Scheduler, (scheduler) => scheduler.pending(chat)))
      expect(pending).toMatchObject([{ job: { machine: "far", branch: "feat/x", unplaced: { guess: {} } } }])
    }),
  )

  it.scopedLive("is added from the chat, with a path that is checked there", () =>
    Effect.gen(function* () {
      const { command, ask, home, configPath } = yield* startTwoMachines({
        configFile: () => 'transport = "local"\ndefault_engine = "scripted"\n[machines.far]\nssh = "far"\n',
      })
      const blog = yield* makeRepository(join(home, "blog on air"))
      expect((yield* command(`/projects add blog ${blog} on far`)).text).toContain(`${blog} on far`)
      expect(readFileSync(configPath, "utf8")).toContain('machine = "far"')
      expect((yield* ask("/blog hello")).text).toContain("dir: blog on far")
    }),
  )
})

describe("a machine that is away", () => {
  it.scopedLive("keeps its prompts in order through a crash, holds up nothing, and runs them when it is back", () =>
    Effect.gen(function* () {
      const world = yield* makeTwoMachines({ config: { watchdog: { max_concurrent_engine_runs: 1 } } })
      const { chat, far, ask, command, replyTo, api, farAgent } = world
      yield* far.cut
      const bridge = yield* world.start
      const first = yield* chat.say("/api @feat/x one")
      const second = yield* chat.say("/api @feat/x two [[history]]")
      const dropped = yield* chat.say("/api three")
      yield* chat.tap(yield* replyTo(dropped, AWAY), "cancel")
      yield* replyTo(dropped, /^cancelled/)
      yield* replyTo(first, AWAY)
      yield* ask("/app here and now")
      expect((yield* command("/status")).text).toMatch(/Queued[\s\S]*on far[\s\S]*far is away for/)
      expect((yield* command("/machines")).text).toMatch(/far · away for.*2 queued\nThe link was cut/)
      expect((yield* command("/git /api")).text).toMatch(/far is away/)
      yield* bridge.crash
      yield* world.start
      yield* far.mend
      expect((yield* replyTo(second, FINAL)).text).toMatch(/^done[\s\S]*one; two/)
      expect(farAgent.turns.map(({ cwd }) => cwd)).toEqual([1, 2].map(() => join(api, ".worktrees/feat/x")))
    }),
  )

  it.scopedLive("creates no branch on a guess", () =>
    Effect.gen(function* () {
      const { chat, far, ask, replyTo, api, farAgent } = yield* startTwoMachines()
      yield* ask("/api @feat/cart begin")
      writeFileSync(join(api, "notes"), "")
      yield* far.cut
      const slip = yield* chat.say("/api @feat/crat go on")
      const follower = yield* chat.say("and then", { replyTo: (yield* replyTo(slip, AWAY)).id })
      const mention = yield* chat.say("/api @notes @README.md compare")
      yield* replyTo(mention, AWAY)
      yield* far.mend
      yield* replyTo(mention, /^done/)
      expect(farAgent.turns.at(-1)).toMatchObject({ cwd: api, prompt: { text: "@notes @README.md compare" } })
      yield* replyTo(follower, /Did you mean feat\/cart/)
      yield* chat.tap(yield* replyTo(slip, /Did you mean feat\/cart/), "Use @feat/cart")
      expect((yield* replyTo(slip, /^done/)).text).toContain("api @feat/cart")
      expect(["feat/crat", "notes"].filter((name) => existsSync(join(api, ".worktrees", name)))).toEqual([])
    }),
  )

  it.scopedLive("is connecting, and not away, until a first attempt has failed", () =>
    Effect.gen(function* () {
      const { chat, far, replyTo, start } = yield* makeTwoMachines()
      yield* far.dial
      yield* start
      const prompt = yield* chat.say("/api one")
      expect((yield* replyTo(prompt, /Connecting to far/)).text).not.toContain("away")
      yield* far.cut
      yield* replyTo(prompt, AWAY)
      yield* far.mend
      yield* replyTo(prompt, /^done/)
    }),
  )

  it.scopedLive("does not hold up a chat while its link is silent", () =>
    Effect.gen(function* () {
      const { chat, far, ask, replyTo } = yield* startTwoMachines()
      yield* far.freeze
      const sent = yield* chat.say("/api @feat/x later")
      yield* ask("/app now")
      yield* far.mend
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^done[\s\S]*api @feat\/x on far/)
    }),
  )

  it.scopedLive("says so in a run's progress, and counts a tap and a cancel made meanwhile", () =>
    Effect.gen(function* () {
      const config = { permissions: "ask", progress: { min_render_interval: 0 } }
      const { chat, far, offers, replyTo, farAgent, bridge } = yield* startTwoMachines({ config })
      const asking = yield* chat.say("/api [[bash: ls]] [[results]]")
      const card = yield* offers(/Approve/)
      const hanging = yield* chat.say("/api @other [[hang]]")
      const runs = yield* bridge.use(Runs)
      yield* Effect.repeat(Effect.sleep(5), { until: () => runs.all()[1]?.status.sessionId !== undefined })
      yield* far.cut
      yield* chat.tap(card, /Approve/)
      yield* chat.tap(yield* replyTo(hanging, /far is away\. The run goes on there/), "cancel")
      yield* replyTo(hanging, /This stops when it is back/)
      yield* far.mend
      expect((yield* replyTo(asking, FINAL)).text).toContain("results: approved")
      yield* replyTo(hanging, /^cancelled/)
      expect(farAgent.turns).toHaveLength(2)
    }),
  )

  it.scopedLive("does not hold up a stop, and its run is answered by the next bridge", () =>
    Effect.gen(function* () {
      const { chat, far, replyTo, bridge, start, api } = yield* startTwoMachines({ config: { permissions: "full" } })
      const sent = yield* chat.say("/api [[sleep: 300]] [[write: made.txt | once]] [[say: precious]]")
      yield* Effect.repeat(Effect.sleep(5), { until: () => far.calls.some(({ name }) => name === "SendTurn") })
      yield* far.cut
      yield* Effect.all([bridge.stop, bridge.ended, bridge.crash])
      yield* start
      yield* far.mend
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^done[\s\S]*precious/)
      expect(readFileSync(join(api, "made.txt"), "utf8")).toContain("once")
    }),
  )
})

describe("a change to the config", () => {
  it.scopedLive("ends the runs of a machine that has left it, and follows one whose table changed", () =>
    Effect.gen(function* () {
      const { chat, far, replyTo, offers, editConfig } = yield* startTwoMachines({ config: { permissions: "ask" } })
      const asking = yield* chat.say("/api [[bash: ls]] [[results]]")
      const card = yield* offers(/Approve/)
      yield* editConfig((config) => ({ ...config, machines: { far: { ssh: "renamed" } } }))
      yield* chat.tap(card, /Approve/)
      expect((yield* replyTo(asking, FINAL)).text).toContain("results: approved")

      const working = yield* chat.say("/api [[hang]]")
      yield* replyTo(working, /^working/)
      yield* far.cut
      const waiting = yield* chat.say("/api later")
      yield* replyTo(waiting, AWAY)
      yield* editConfig((config) => ({ ...config, machines: {} }))
      for (const sent of [working, waiting])
        expect((yield* replyTo(sent, FINAL)).text).toMatch(/^error[\s\S]*far is no longer in the config/)
    }),
  )

  it.scopedLive("does not take a waiting prompt or an old button to where a project has moved", () =>
    Effect.gen(function* () {
      const { chat, far, replyTo, command, editConfig, project, agent } = yield* startTwoMachines()
      const card = yield* command("/git /api")
      expect(card.text).toMatch(/^main · api on far\n/)
      yield* far.cut
      const waiting = yield* chat.say("/api later")
      yield* replyTo(waiting, AWAY)
      yield* editConfig(({ projects: { app }, ...config }) => ({
        ...config,
        projects: app ? { app, api: { ...app, alias: "api", path: project } } : {},
      }))
      yield* far.mend
      expect((yield* replyTo(waiting, FINAL)).text).toMatch(/api has moved from the machine far to local/)
      yield* chat.tap(card, /Refresh/)
      yield* chat.waitFor(({ text }) => /^⚠️.*api has moved/.test(text))
      expect(agent.turns).toEqual([])
    }),
  )
})

describe("what another machine sends", () => {
  it.scopedLive("becomes a run only with a context that it was given", () =>
    Effect.gen(function* () {
      const reported = yield* Queue.unbounded<UnpromptedTurn>()
      const { ask, chat, far, bridge, farAgent } = yield* startTwoMachines({
        worker: (worker) => ({ ...worker, Watch: () => Stream.merge(worker.Watch(), Stream.fromQueue(reported)) }),
      })
      yield* ask("/api [[later: 10 | by itself]]")
      expect((yield* chat.waitFor(/^done[\s\S]*by itself/)).text).toContain("api on far")

      const { context, turnId } = firstTurn(far)
      const forged = [
        { turnId: randomUUID(), context: context.replace('"machine":"far",', "") },
        { turnId: randomUUID(), context: context.slice(context.indexOf("{")) },
        { turnId: `${turnId}x`, context },
      ]
      yield* reported.offerAll(forged.map((turn) => ({ ...turn, level: "full" as const })))
      const forgotten = (id: string) =>
        far.calls.some(({ name, payload }) => name === "Forget" && JSON.stringify(payload).includes(id))
      yield* Effect.repeat(Effect.sleep(5), { until: () => forged.every((turn) => forgotten(turn.turnId)) })
      expect((yield* bridge.use(Runs)).all()).toEqual([])
      expect((yield* chat.messages).filter(({ text }) => FINAL.test(text))).toHaveLength(2)
      expect(farAgent.turns).toHaveLength(1)
    }),
  )

  it.scopedLive("cannot name a chat that it was given no work for", () =>
    Effect.gen(function* () {
      const job = { id: "1", command: "serve", cwd: "/", ageMillis: 0, ports: [80], isolated: false, kept: false }
      let tenant = "666/ chat"
      const listing = () => ({ running: [{ ...job, tenant, inTurn: false, hasLog: false }], ended: [] })
      const { ask, command, chat, far } = yield* startTwoMachines({
        worker: (worker) => ({ ...worker, Jobs: () => Effect.sync(listing) }),
      })
      yield* command("/jobs")
      expect((yield* chat.messages).filter(({ text }) => text.includes("serve"))).toEqual([])
      yield* ask("/api hello")
      tenant = firstTurn(far).tenant
      expect((yield* command("/jobs")).text).toMatch(/serve[\s\S]* on far/)
    }),
  )
})

it.scopedLive(
  "with 50 machines, /status and /machines call none, and one that is silent does not hold up /health",
  () =>
    Effect.gen(function* () {
      const names = Array.from({ length: 50 }, (_, index) => `m${index}`)
      // Fifty real looks at one process table could outlast the wait.
      const health = Effect.succeed({ memory: { available: 1, total: 2 }, sessions: 0, processes: 0 })
      const worker = (own: MachineMethods) => ({ ...own, Health: () => health })
      const options = { home: yield* scratchFolder, engines: [scriptedEngine().engine], worker }
      const [shared, silent] = yield* Effect.all([makeTestMachine(options), makeTestMachine(options)])
      const { command } = yield* startTestBridge({
        config: { machines: Object.fromEntries(names.map((name) => [name, { ssh: name }])) },
        links: linksTo(Object.fromEntries(names.map((name) => [name, (name === "m7" ? silent : shared).remote]))),
      })
      yield* Effect.repeat(command("/machines"), { until: ({ text }) => !text.includes("connecting") })
      yield* Effect.all([shared.freeze, silent.freeze])
      expect((yield* command("/status")).text).toBe("Nothing is waiting, running or scheduled here.")
      expect((yield* command("/machines")).text).toContain("m0 · up")
      yield* shared.mend
      expect((yield* command("/health")).text).toMatch(/m7: up.*did not answer in time\nm8: up.*free/)
    }),
)
