import { mkdirSync, readdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { ChoiceStore, deskPlace, History, Machines, Runs } from "@untether/bridge/api"
import { Refused } from "@untether/chat"
import { FINAL, makeRepository, scratchFolder } from "@untether/testkit/test-bridge"
import { Effect, Schedule } from "effect"
import { makeTerminalEngine, startDesk, TOUCH } from "./desk-support.ts"
import { doc } from "./files-support.ts"
import { startTwoMachines } from "./machines-support.ts"

const APPROVE = /Approve/
const PATIENT = { desk: { after_seconds: 600 } }

type World = Effect.Effect.Success<ReturnType<typeof startDesk>>

const noRuns = ({ bridge }: Pick<World, "bridge">) =>
  Effect.repeat(bridge.use(Effect.map(Runs, (runs) => runs.all().length)), {
    until: (count) => count === 0,
    schedule: Schedule.spaced(5),
  })

describe("a request in a terminal", () => {
  it.scopedLive("comes to the phone with what was said before it, and brings the answer once it is tapped", () =>
    Effect.gen(function* () {
      const { open, project, offers, chat, said } = yield* startDesk({ config: { permissions: "full" } })
      const terminal = yield* open(project)
      terminal.type("make a file")
      terminal.say("I found two ways to do this.\nThe first is safer.")
      yield* terminal.ask("1")
      const card = yield* offers(APPROVE)
      expect(card.text).toMatch(/At the desk · app[\s\S]*touch made\.txt/)
      expect(card.buttons.flat().map(({ label }) => label)).toEqual(["✅ Approve", "❌ Deny"])
      expect(yield* said).toContain("The first is safer.")
      expect(terminal.got.value.replies).toEqual([])

      yield* chat.tap(card, APPROVE)
      yield* terminal.replied(1)
      terminal.end("heron")
      expect((yield* chat.waitFor(FINAL)).text).toMatch(/^done · term[\s\S]*make a file[\s\S]*heron[\s\S]*at the desk/)
      expect(terminal.got.value.replies).toEqual([{ _tag: "Approve" }])
    }),
  )

  it.scopedLive("is never answered by a level, a plan's auto-approval or the choice to have no questions", () =>
    Effect.gen(function* () {
      const { open, project, offers, chat, command, bridge } = yield* startDesk({
        config: { permissions: "plan-auto" },
      })
      yield* bridge.use(Effect.flatMap(ChoiceStore, (all) => all.update({ chat: "1" }, () => ({ questions: "off" }))))
      const terminal = yield* open(project)
      const first = yield* chat.say("/continue go")
      yield* terminal.prompted(1)
      yield* terminal.ask("plan", { kind: "plan", text: "Do it" })
      yield* terminal.ask("question", {
        kind: "question",
        questions: [{ text: "Which?", options: [{ label: "Red" }] }],
      })
      yield* terminal.ask("command")
      yield* Effect.all([offers(/Approve plan/), offers(/Red/), offers(/Approve$/)])
      yield* command("/permissions full")
      yield* command("/ping")
      expect(terminal.got.value).toMatchObject({ replies: [], interrupts: 0 })
      terminal.end("over")
      yield* chat.waitFor(({ replyTo, text }) => replyTo === first.id && FINAL.test(text))
      expect(terminal.got.value.prompts).toHaveLength(1)
    }),
  )

  it.scopedLive("loses its buttons when the desk answers first, and the phone then hears no more", () =>
    Effect.gen(function* () {
      const world = yield* startDesk()
      const terminal = yield* world.open(world.project)
      terminal.type("go")
      yield* terminal.ask("1")
      yield* world.offers(APPROVE)
      terminal.reporter.settled("1")
      expect((yield* world.chat.waitFor(/Settled at the desk/)).buttons).toEqual([])
      terminal.end("heron")
      yield* noRuns(world)
      expect(yield* world.said).not.toContain("heron")
      expect(terminal.got.value).toMatchObject({ replies: [], interrupts: 0 })
    }),
  )

  it.scopedLive("stays, if it is a subagent's, past the end of the phone's turn, and what follows comes too", () =>
    Effect.gen(function* () {
      const world = yield* startDesk({ config: PATIENT })
      const { chat } = world
      const terminal = yield* world.open(world.project)
      yield* chat.say("/continue go")
      yield* terminal.prompted(1)
      yield* terminal.ask("1", { ...TOUCH, subagent: true })
      terminal.end("launched")
      const first = yield* chat.waitFor(/^done[\s\S]*launched/)
      yield* chat.tap(
        yield* chat.waitFor(({ id, buttons, text }) => id !== first.id && buttons.length > 0 && /🔐/.test(text)),
        APPROVE,
      )
      yield* terminal.replied(1)
      yield* noRuns(world)
      terminal.wake()
      terminal.end("heron")
      yield* chat.waitFor(/^done[\s\S]*heron/)

      // Whoever types is at the desk again.
      for (const begin of [() => terminal.type("more"), terminal.wake]) {
        begin()
        terminal.end("walrus")
      }
      yield* world.known(([one]) => one?.title === "more")
      yield* noRuns(world)
      expect((yield* world.said).match(/^done|walrus/gm)).toEqual(["done", "done"])
    }),
  )

  it.scopedLive("is named, if only the terminal can answer it and it is no menu", () =>
    Effect.gen(function* () {
      const world = yield* startDesk()
      const { reporter } = yield* world.open(world.project)
      reporter.blocked("sound", true)
      yield* world.known(([one]) => one?.blocked)
      reporter.blocked("Deploy?")
      yield* world.chat.waitFor(/^🖥 term in \S+ waits .*: Deploy\?/)
      yield* noRuns(world)
      expect(yield* world.said).not.toMatch(/sound|done/)
    }),
  )

  it.scopedLive(
    "that is refused at the desk cancels the phone's turn, and one whose terminal closes is not settled",
    () =>
      Effect.gen(function* () {
        const { open, project, chat, offers } = yield* startDesk()
        const terminal = yield* open(project)
        yield* chat.say("/continue go")
        yield* terminal.prompted(1)
        yield* terminal.ask("1")
        terminal.reporter.settled("1")
        terminal.end("")
        yield* chat.waitFor(/^cancelled/)
        yield* terminal.ask("2", { ...TOUCH, subject: "touch next" })
        yield* Effect.zipRight(chat.waitFor(/touch next/), offers(APPROVE))
        yield* terminal.close
        yield* chat.waitFor(/No longer needed · touch next/)
      }),
  )

  it.scopedLive("says so when a tap came just too late", () =>
    Effect.gen(function* () {
      const { open, project, offers, chat } = yield* startDesk()
      const terminal = yield* open(project)
      yield* terminal.ask("1", TOUCH, true)
      yield* chat.tap(yield* offers(APPROVE), /Deny/)
      expect((yield* chat.waitFor(/not used/)).text).toMatch(/answered at the desk already/)
    }),
  )

  it.scopedLive("is left to the terminal if the chat refuses its card", () =>
    Effect.gen(function* () {
      const world = yield* startDesk({
        transport: (own) => ({
          ...own,
          send: (to, content, options) =>
            content.body.text.includes("🔐")
              ? new Refused({ reason: "other", message: "No." })
              : own.send(to, content, options),
        }),
      })
      const terminal = yield* world.open(world.project)
      terminal.type("go")
      yield* terminal.ask("1")
      const isDropped = Effect.map(Runs, (runs) =>
        runs.all().some(({ status }) => status.turn?.seen && !status.requests.length),
      )
      yield* Effect.repeat(world.bridge.use(isDropped), { until: (yes) => yes, schedule: Schedule.spaced(5) })
      expect(terminal.got.value.replies).toEqual([])
    }),
  )

  it.scopedLive("waits for the desk, shows in /status meanwhile, and comes at a tap", () =>
    Effect.gen(function* () {
      const { open, project, known, command, chat, offers, said } = yield* startDesk({ config: PATIENT })
      const terminal = yield* open(project)
      terminal.type("first")
      terminal.end("heron")
      terminal.type("second")
      yield* terminal.ask("1")
      yield* known(([one]) => one?.requests.length)
      expect(yield* said).not.toMatch(/heron|touch/)
      const status = yield* command("/status")
      expect(status.text).toMatch(/At the desk\n• second · term · app · waiting[\s\S]*touch made\.txt/)
      yield* chat.tap(status, /Show/)
      yield* chat.tap(yield* offers(APPROVE), APPROVE)
      // The person is at the phone now, so the next does not wait.
      yield* terminal.replied(1)
      yield* terminal.ask("2", { ...TOUCH, subject: "touch next" })
      yield* chat.waitFor(/touch next/)
    }),
  )

  it.scopedLive("keeps a question for a secret out of the chat, and leaves it open", () =>
    Effect.gen(function* () {
      const { open, project, known, command, chat, said } = yield* startDesk()
      yield* command("/away")
      const terminal = yield* open(project)
      terminal.type("deploy")
      yield* terminal.ask("1", { kind: "question", questions: [{ text: "Password?", options: [], secret: true }] })
      yield* known(([one]) => one?.requests.length)
      terminal.end("heron")
      yield* chat.waitFor(/^done[\s\S]*heron/)
      expect(yield* said).not.toContain("Password?")
      expect(terminal.got.value.replies).toEqual([])
    }),
  )

  it.scopedLive("outlasts a crash of the bridge, and a stop neither waits for it nor interrupts it", () =>
    Effect.gen(function* () {
      const { open, project, offers, chat, bridge, start } = yield* startDesk()
      const terminal = yield* open(project)
      terminal.type("go")
      yield* terminal.ask("1")
      const card = yield* offers(APPROVE)
      yield* Effect.all([bridge.stop, bridge.ended, bridge.crash])
      yield* start
      yield* chat.tap(card, APPROVE)
      yield* terminal.replied(1)
      terminal.end("heron")
      yield* chat.waitFor(/^done[\s\S]*heron/)
      expect(terminal.got.value.interrupts).toBe(0)
    }),
  )
})

describe("/away", () => {
  it.scopedLive("sends a turn that is under way, and lets go of it at /away off", () =>
    Effect.gen(function* () {
      const world = yield* startDesk({ config: PATIENT })
      const { open, project, command, chat, offers, known } = world
      const terminal = yield* open(project)
      terminal.type("first")
      yield* terminal.ask("1")
      yield* known((all) => all.length)
      expect((yield* command("/away")).text).toMatch(/1 session is open/)
      yield* offers(APPROVE)
      terminal.reporter.settled("1")
      terminal.end("heron")
      yield* chat.waitFor(/^done[\s\S]*heron/)

      terminal.type("second")
      yield* chat.waitFor(/^working[\s\S]*second/)
      expect((yield* command("/away OFF")).text).toMatch(/waited 10m/)
      yield* noRuns(world)
      terminal.end("walrus")
      expect((yield* command("/away later")).text).toMatch(/Usage/)
      expect(yield* world.said).not.toContain("walrus")
      expect(terminal.got.value.interrupts).toBe(0)
    }),
  )

  it.scopedLive("holds across a restart, and says when nothing is installed", () =>
    Effect.gen(function* () {
      const { bridge, start, command } = yield* startDesk()
      yield* bridge.use(Effect.flatMap(Machines, ({ own }) => own.calls.DeskPlugins({ action: "uninstall" })))
      expect((yield* command("/away")).text).toMatch(/untether desk install/)
      yield* Effect.zipRight(bridge.crash, start)
      expect((yield* command("/status")).text).toMatch(/You are away/)
    }),
  )
})

describe("a prompt for a session in a terminal", () => {
  it.scopedLive("goes into it, waits behind the desk's own turn, and goes on headless once it has closed", () =>
    Effect.gen(function* () {
      const { open, project, chat, replyTo, ask, headless } = yield* startDesk({ config: PATIENT })
      const terminal = yield* open(project)
      terminal.type("the desk's own")
      const sent = yield* chat.say("/continue beta")
      yield* chat.waitFor(/^working[\s\S]*the desk's own/)
      expect(terminal.got.value.prompts).toEqual([])
      terminal.end("heron")
      yield* terminal.prompted(1)
      yield* chat.say("/steer faster")
      yield* terminal.prompted(2)
      terminal.end("walrus")
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/walrus[\s\S]*at the desk/)
      expect(terminal.got.value.prompts).toEqual(["beta", "faster"])
      expect(headless.turns).toEqual([])

      yield* terminal.close
      expect((yield* ask("gamma [[history]]")).text).toMatch(/history: at the desk; gamma[\s\S]*edits/)
    }),
  )

  it.scopedLive("goes into the one that was last used, of two that have the session", () =>
    Effect.gen(function* () {
      const { open, project, chat, known, bridge } = yield* startDesk()
      const [first, second] = [yield* open(project), yield* open(project)]
      second.type("alpha")
      second.end("heron")
      yield* known((all) => all.length === 2)
      yield* chat.say("/continue beta")
      yield* second.prompted(1)
      expect(first.got.value.prompts).toEqual([])
      second.end("walrus")
      yield* chat.waitFor(FINAL)
      // So that what it wrote is not later taken for a headless run's.
      const last = Effect.flatMap(History, (history) => history.latestOfSession({ engine: "term" }, "s1"))
      expect(yield* bridge.use(last)).toMatchObject({ atDesk: true })
    }),
  )

  it.scopedLive("says so if the terminal closes under it", () =>
    Effect.gen(function* () {
      const { open, project, chat, replyTo } = yield* startDesk()
      const terminal = yield* open(project)
      const sent = yield* chat.say("/continue beta")
      yield* terminal.prompted(1)
      yield* terminal.close
      const end = yield* replyTo(sent, FINAL)
      expect(end.text).toMatch(/^error[\s\S]*The terminal closed/)
      yield* chat.tap(end, /Retry/)
      yield* chat.waitFor(/^done/)
    }),
  )

  it.scopedLive("is refused, with the offer of a copy, where nobody typed it just now or it cannot be sent", () =>
    Effect.gen(function* () {
      const { open, project, chat, ask, bridge, known, offers } = yield* startDesk()
      yield* ask("alpha")
      const terminal = yield* open(project, { sessionId: "term-1" })
      yield* known((all) => all.length)
      const place = { at: { chat: "1" }, chatKind: "private" } as const
      const session = { _tag: "Given", sessionId: "term-1" } as const
      const job = { id: "j", place, engine: "term", directory: project, session, prompt: { text: "beta" } }
      yield* bridge.use(Effect.flatMap(Runs, (runs) => runs.submit({ ...job, trigger: "⏰ at" })))
      expect((yield* offers(/copy/)).text).toMatch(/Only a prompt that a person sends/)
      expect((yield* ask("/compact")).text).toMatch(/Type it there/)
      expect(terminal.got.value.prompts).toEqual([])

      yield* terminal.close
      yield* open(project, { sessionId: "term-1", controlled: false })
      const refused = yield* ask("gamma [[history]]")
      expect(refused.text).toMatch(/cannot take prompts/)
      yield* chat.tap(refused, /copy/)
      yield* chat.waitFor(/history: at the desk; gamma/)
    }),
  )

  it.scopedLive("never splits one that has no plugin", () =>
    Effect.gen(function* () {
      let isOpen = false
      const { ask, chat, headless } = yield* startDesk({}, () => Effect.sync(() => isOpen))
      yield* ask("alpha")
      isOpen = true
      const refused = yield* ask("beta [[say: heron]]")
      expect(refused.text).toMatch(/open in a terminal[\s\S]*untether desk install/)
      expect(headless.turns).toHaveLength(1)
      yield* chat.tap(refused, /copy/)
      yield* chat.waitFor(/^done[\s\S]*heron/)
      expect(new Set(headless.turns.map(({ sessionId }) => sessionId)).size).toBe(2)
    }),
  )

  it.scopedLive("keeps Undo from taking back what a terminal did in the same folder", () =>
    Effect.gen(function* () {
      const { open, project, chat, offers, replyTo, command } = yield* startDesk({ config: PATIENT })
      yield* makeRepository(project)
      const terminal = yield* open(project)
      const sent = yield* chat.say("/scripted [[write: a.txt | ours]] [[bash: wait]]")
      const card = yield* offers(APPROVE)
      terminal.type("edit")
      terminal.work()
      yield* chat.tap(card, APPROVE)
      yield* replyTo(sent, FINAL)
      expect((yield* command("/undo")).text).toMatch(/at the same time/)
    }),
  )
})

describe("/cancel", () => {
  it.scopedLive("asks before it stops a terminal that this chat is not in, and not otherwise", () =>
    Effect.gen(function* () {
      const world = yield* startDesk({ config: PATIENT })
      const { open, project, chat, command, known } = world
      const terminal = yield* open(project)
      terminal.type("long")
      yield* known(([one]) => one?.startedAt)
      const asked = yield* command("/cancel")
      expect(terminal.got.value.interrupts).toBe(0)
      yield* chat.tap(asked, /Stop term · long/)
      yield* chat.waitFor(/^cancelled[\s\S]*long/)
      yield* noRuns(world)

      yield* chat.tap(yield* command("/sessions"), /🖥/)
      yield* chat.waitFor(/Your next message continues it/)
      terminal.type("longer")
      yield* known(([one]) => one?.title === "longer" && one.startedAt)
      yield* chat.say("/cancel")
      yield* chat.waitFor(/^cancelled[\s\S]*longer/)
      expect(terminal.got.value.interrupts).toBe(2)
    }),
  )

  it.scopedLive("leaves the desk's turn alone when it stops a prompt that waits behind it", () =>
    Effect.gen(function* () {
      const { open, project, chat, replyTo } = yield* startDesk({ config: PATIENT })
      const terminal = yield* open(project)
      terminal.type("long")
      const sent = yield* chat.say("/continue beta")
      yield* chat.waitFor(/^working[\s\S]*long/)
      yield* chat.say("/cancel", { replyTo: sent.id })
      yield* replyTo(sent, /^cancelled/)
      terminal.end("heron")
      yield* chat.waitFor(/^done[\s\S]*heron/)
      expect(terminal.got.value).toMatchObject({ prompts: [], interrupts: 0 })
    }),
  )
})

describe("where a terminal's turn goes", () => {
  const GROUP = { chat_id: "-5", allowed_user_ids: ["1"] }

  it.scopedLive("outside any project, only to the owner, and a reply runs in its folder", () =>
    Effect.gen(function* () {
      const { open, chat, offers, command, ask, headless, known } = yield* startDesk({ chat: GROUP })
      const elsewhere = yield* scratchFolder
      const terminal = yield* open(elsewhere)
      terminal.type("private")
      yield* terminal.ask("1")
      const card = yield* offers(APPROVE)
      expect(card.chat).toBe("1")
      yield* known((all) => all.length)
      for (const name of ["/status", "/sessions"])
        expect((yield* command(name, { chat: "-5" })).text).not.toMatch(/private|touch|desk/)

      yield* chat.tap(card, APPROVE)
      yield* terminal.replied(1)
      terminal.end("heron")
      const answer = yield* chat.waitFor(FINAL)
      yield* terminal.close
      const next = yield* ask("beta", { replyTo: answer.id })
      yield* ask("gamma", { replyTo: next.id })
      expect(headless.turns.map(({ cwd, sessionId }) => [cwd, sessionId])).toEqual([
        [elsewhere, "s1"],
        [elsewhere, "s1"],
      ])
    }),
  )

  it.scopedLive("nowhere, and is not interrupted, when several people could be the owner", () =>
    Effect.gen(function* () {
      const { open, known, said } = yield* startDesk({ chat: { ...GROUP, allowed_user_ids: ["1", "2"] } })
      const terminal = yield* open(yield* scratchFolder)
      terminal.type("private")
      yield* terminal.ask("1")
      yield* known(([one]) => one?.followed)
      yield* known(([one]) => one && !one.followed)
      expect(yield* said).not.toMatch(/private|touch/)
      expect(terminal.got.value).toMatchObject({ replies: [], interrupts: 0 })
    }),
  )

  it.scopedLive("to its project's chat, from a subfolder and through a link", () =>
    Effect.gen(function* () {
      const root = yield* scratchFolder
      mkdirSync(join(root, "real/src"), { recursive: true })
      symlinkSync(join(root, "real"), join(root, "shop"))
      const projects = { shop: { path: join(root, "shop"), chat_id: "-7" } }
      const { open, offers } = yield* startDesk({ config: { projects } })
      yield* (yield* open(join(root, "real/src"))).ask("1")
      expect(yield* offers(APPROVE)).toMatchObject({ chat: "-7", text: expect.stringContaining("desk · shop") })
    }),
  )

  it.scopedLive("and a reply's files, listing and commands are those of its subfolder", () =>
    Effect.gen(function* () {
      const { open, chat, offers, command, project } = yield* startDesk({ chat: { files: { enabled: true } } })
      const sub = join(project, "sub")
      mkdirSync(sub)
      const terminal = yield* open(sub)
      terminal.type("hello")
      yield* terminal.ask("1", { kind: "question", questions: [{ text: "Which file?", options: [{ label: "None" }] }] })
      const question = yield* offers(/None/)
      yield* chat.say("this one", { replyTo: question.id, attachments: [doc("a.txt")] })
      yield* terminal.replied(1)
      expect(readdirSync(join(sub, "incoming"))).toEqual(["a.txt"])

      terminal.end("heron")
      const replyTo = (yield* chat.waitFor(FINAL)).id
      expect((yield* command("", { replyTo, attachments: [doc("b.txt")] })).text).toContain(`Saved in ${sub}:`)
      yield* chat.tap(yield* command("/browse", { replyTo }), /incoming/)
      yield* offers(/b\.txt/)
      yield* chat.say("/sh true", { replyTo })
      expect((yield* chat.waitFor(/exit 0/)).text).toContain(sub)
    }),
  )

  it.scopedLive("to the topic that is bound to its project, from a subfolder too", () =>
    Effect.gen(function* () {
      const { project, bridge } = yield* startDesk()
      for (const [topic, branch] of [["7", "next"], ["8"]])
        yield* bridge.use(
          Effect.flatMap(ChoiceStore, (all) => all.update({ chat: "1", topic }, () => ({ project: "app", branch }))),
        )
      const found = yield* bridge.use(deskPlace({ engine: "term", sessionId: "s1", cwd: join(project, "sub") }))
      expect(found?.place.at).toEqual({ chat: "1", topic: "8" })
    }),
  )

  it.scopedLive("from another machine, across a lost link", () =>
    Effect.gen(function* () {
      const [here, there] = yield* Effect.all([makeTerminalEngine(), makeTerminalEngine()])
      const { bridge, api, far, chat, offers } = yield* startTwoMachines({
        ...{ engines: [here.engine], farEngines: [there.engine] },
        config: { desk: { after_seconds: 0 } },
      })
      yield* bridge.use(
        Effect.flatMap(Machines, (all) => all.on({ machine: "far" }).calls.DeskPlugins({ action: "install" })),
      )
      const terminal = yield* there.open(api)
      yield* far.cut
      terminal.type("go")
      yield* terminal.ask("1")
      yield* far.mend
      const card = yield* offers(APPROVE)
      expect(card.text).toContain("At the desk · api on far")
      yield* chat.tap(card, APPROVE)
      yield* terminal.replied(1)
      terminal.end("heron")
      yield* chat.say("beta", { replyTo: (yield* chat.waitFor(FINAL)).id })
      yield* terminal.prompted(1)
    }),
  )
})
