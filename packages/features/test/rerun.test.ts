import { existsSync, readFileSync } from "node:fs"
import { rm } from "node:fs/promises"
import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import type { ChatMessage, SayOptions } from "@untether/local/memory-chat"
import { type Restoration, workspaceError } from "@untether/machine"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, makeRepository, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Deferred, Effect, TestClock } from "effect"
import { folderAt } from "../../worker/test/workspace/project.ts"
import { foresee, type PlannedTurn } from "../src/review/undo-plan.ts"

const labels = ({ buttons }: ChatMessage) => buttons.flat().map(({ label }) => label)

const inRepository = Effect.fnUntraced(function* (options?: TestBridgeOptions) {
  const world = yield* startTestBridge({ scripted: { holdsWrites: true }, ...options })
  const { chat, project, replyTo } = world
  const files = folderAt(yield* makeRepository(project))
  /** Does something, and waits for a message that was not there before. */
  const next = Effect.fnUntraced(function* (
    act: Effect.Effect<unknown, unknown>,
    wanted: (message: ChatMessage) => unknown,
  ) {
    const seen = new Set((yield* chat.messages).filter(wanted).map(({ id }) => id))
    yield* act
    return yield* chat.waitFor((message) => !seen.has(message.id) && Boolean(wanted(message)))
  })
  const edit = (sent: ChatMessage, text: string) =>
    next(
      chat.edit(sent, text),
      (message) => message.replyTo === sent.id && labels(message).some((label) => /rerun|edited/i.test(label)),
    )
  const accept = (offer: ChatMessage, label = /rerun/i) =>
    next(chat.tap(offer, label), ({ text }) => text.startsWith("done"))
  return {
    ...{ ...world, files, next, edit, accept },
    /** Gives the prompt's message, once it is answered. */
    run: (text: string, where?: SayOptions) => Effect.tap(chat.say(text, where), (sent) => replyTo(sent, FINAL)),
    rerun: (sent: ChatMessage, text: string) => Effect.flatMap(edit(sent, text), accept),
    redo: (card: ChatMessage) =>
      chat
        .waitFor(({ id, text }) => id === card.id && text.startsWith("Rerunning"))
        .pipe(
          Effect.flatMap((result) => chat.tap(result, "Redo")),
          Effect.zipRight(chat.waitFor(({ id, text }) => id === card.id && text.startsWith("Redone"))),
        ),
    read: (...names: ReadonlyArray<string>) =>
      names.map((name) => (existsSync(join(project, name)) ? readFileSync(join(project, name), "utf8") : null)),
  }
})

describe("editing an earlier prompt", () => {
  it.scoped("still offers to send the edit when the undo cannot be planned", () =>
    Effect.gen(function* () {
      const { run, edit } = yield* inRepository({
        outlives: true,
        machine: (machine) => ({ ...machine, PlanUndo: () => workspaceError("failed", "Git failed.") }),
      })
      const offer = yield* edit(yield* run("alpha [[write: a | 1]]"), "beta")
      expect([offer.text, ...labels(offer)].join()).toMatch(/Nothing can be undone now. Git failed.*Send the edited/)
    }),
  )

  it.scoped("does not bring back a worktree that has been removed, before the edit or before the tap", () =>
    Effect.gen(function* () {
      const { run, edit, next, chat, files } = yield* inRepository()
      const sent = yield* run("/app @fix alpha [[write: a | 1]]")
      const offer = yield* edit(sent, "/app @fix beta")
      files.git("worktree", "remove", "--force", ".worktrees/fix")
      yield* next(chat.tap(offer, "Rerun"), ({ text }) => text.includes("has been removed"))
      const second = yield* edit(sent, "/app @fix gamma")
      expect(second.text).toContain("has been removed")
      expect([labels(second).includes("Rerun"), files.has(".worktrees/fix")]).toEqual([false, false])
    }),
  )

  it.scoped("goes back in the files and the conversation, and keeps Redo and the old session", () =>
    Effect.gen(function* () {
      const { run, ask, edit, accept, redo, read, chat, agent } = yield* inRepository()
      yield* run("alpha [[write: a | 1]]")
      const beta = yield* run("beta [[write: a | 2]] [[write: b | 2]]")
      yield* run("gamma [[write: a | 3]] [[write: b | 3]] [[write: c | 3]]")
      const offer = yield* edit(beta, "delta [[history]]")
      expect(offer.text).toContain(
        "that turn and the one after it.\n\n• revert a\n• remove b\n• remove c\n\nThe agent goes on",
      )
      expect(read("a")).toEqual(["3"])

      expect((yield* accept(offer)).text).toContain("history: alpha; delta")
      expect([read("a", "b", "c"), agent.turns.at(-1)?.prompt.text]).toEqual([["1", null, null], "delta [[history]]"])
      expect(yield* chat.toastFor(yield* chat.tap(offer, "Rerun"))).toContain("settled")
      expect((yield* ask("next [[history]]")).text).toContain("history: alpha; delta; next")

      const redone = yield* redo(offer)
      expect(read("a", "b", "c")).toEqual(["3", "3", "3"])
      yield* ask("here")
      expect(agent.turns.at(-1)?.prompt.text).toMatch(/^\[The user restored work from another conversation.*"c"/)
      const old = yield* ask("there [[history]]", { replyTo: redone.id })
      expect(old.text).toMatch(/history: alpha; beta; gamma; .*undid.*reversed an undo/s)
    }),
  )

  it.scoped("goes back twice, inside a copy, and to the first prompt", () =>
    Effect.gen(function* () {
      const { run, rerun, read, agent } = yield* inRepository()
      const alpha = yield* run("alpha [[write: a | 1]]")
      const beta = yield* run("beta [[write: b | 1]]")
      const gamma = yield* run("gamma [[write: c | 1]]")
      yield* rerun(beta, "beta2 [[write: b | 2]]")
      const more = yield* run("more [[write: d | 1]]")
      expect((yield* rerun(more, "more2 [[write: d | 2]] [[history]]")).text).toContain("history: alpha; beta2; more2")
      expect((yield* rerun(beta, "beta3 [[write: e | 3]] [[history]]")).text).toContain("history: alpha; beta3")
      expect(read("a", "b", "c", "d", "e")).toEqual(["1", null, null, null, "3"])

      // This copy holds the first `beta`, whose work is gone.
      expect((yield* rerun(gamma, "gamma2 [[history]]")).text).toContain("history: alpha; beta; ")
      expect([read("e"), agent.turns.at(-1)?.prompt.text]).toEqual([
        [null],
        expect.stringMatching(/^\[The user undid[^\n]*"b"[^\n]*\n\ngamma2/),
      ])
      expect((yield* rerun(alpha, "omega [[history]]")).text).toContain("history: omega")
      expect(read("a")).toEqual([null])
    }),
  )

  it.scoped("overwrites nothing that somebody else changed, between the turns or after the offer", () =>
    Effect.gen(function* () {
      const other = scriptedEngine("other")
      const { run, edit, accept, read, files, chat } = yield* inRepository({ engines: [other.engine] })
      const alpha = yield* run(
        "alpha [[write: desk | 1]] [[write: late | 1]] [[write: theirs | 1]] [[write: plain | 1]]",
      )
      files.write({ desk: "mine" })
      yield* run("/other go [[write: theirs | other]] [[write: extra | other]]")
      yield* run("beta [[write: desk | 2]]")
      const offer = yield* edit(alpha, "omega")
      expect(offer.text).toMatch(
        /revert desk\n• remove late\n• remove plain\n\nLeft alone:.*desk changed.*theirs changed.*other sessions/s,
      )
      files.write({ late: "mine" })
      yield* accept(offer)
      expect(read("desk", "late", "theirs", "extra", "plain")).toEqual(["mine", "mine", "other", "other", null])
      expect((yield* chat.waitFor("Rerunning")).text).toContain("late changed since")
    }),
  )

  it.scoped("stops a running prompt and those behind it first, and asks again if more has happened", () =>
    Effect.gen(function* () {
      const { run, edit, next, accept, read, chat, replyTo, offers, agent } = yield* inRepository()
      yield* run("alpha")
      const beta = yield* chat.say("beta [[write: b | 1]] [[ask: Well? | yes]] [[write: c | 1]] [[ask: And? | sure]]")
      const question = yield* offers(/yes/)
      const first = yield* edit(beta, "delta [[history]]")
      expect(first.text).toMatch(/first stops the running turn\..*remove b/s)

      const queued = yield* chat.say("/queue gamma")
      yield* replyTo(queued, /^queued/)
      const second = yield* next(chat.tap(first, "Rerun"), (message) => labels(message).includes("Rerun"))
      expect([second.text, read("b")]).toEqual([expect.stringContaining("and drops 1 queued prompt"), ["1"]])
      yield* chat.tap(question, "yes")
      yield* offers(/sure/)
      expect((yield* accept(second)).text).toContain("history: alpha; delta")
      expect([read("b", "c"), agent.turns.length]).toEqual([[null, null], 3])
      yield* replyTo(queued, /^cancelled/)
    }),
  )

  it.scoped("undoes nothing if the copy cannot be made", () =>
    Effect.gen(function* () {
      const { run, edit, read, chat, agent } = yield* inRepository()
      yield* run("alpha")
      const offer = yield* edit(yield* run("beta [[write: b | 1]]"), "delta")
      agent.sessions.clear()
      yield* chat.tap(offer, "Rerun")
      yield* chat.waitFor("could not be copied, so nothing was undone")
      expect([read("b"), agent.turns.length]).toEqual([["1"], 2])
    }),
  )

  it.scoped("offers only the undo on an engine that cannot copy, and only the copy with no snapshots", () =>
    Effect.gen(function* () {
      const plain = scriptedEngine("plain", { facilities: { copySession: undefined } })
      const { run, edit, accept, read, project } = yield* inRepository({ engines: [plain.engine] })
      yield* run("/plain alpha")
      const offer = yield* edit(yield* run("/plain beta [[write: b | 1]]"), "/plain delta [[history]]")
      expect([offer.text, labels(offer)]).toEqual([
        expect.stringContaining("plain cannot copy"),
        ["Just send it", "Undo and rerun"],
      ])
      expect([(yield* accept(offer)).text, read("b")]).toEqual([
        expect.stringMatching(/alpha; beta; .*undid.*delta/s),
        [null],
      ])
      const idle = yield* edit(yield* run("/plain words"), "/plain other words")
      expect([idle.text, labels(idle)]).toEqual([
        expect.stringContaining("no files to undo"),
        ["▶️ Send the edited message"],
      ])

      yield* Effect.promise(() => rm(join(project, ".git"), { recursive: true }))
      yield* run("alpha")
      const bare = yield* edit(yield* run("beta [[write: b | 1]]"), "delta [[history]]")
      expect(bare.text).toMatch(/Not undone:\n• beta.*has no diff or undo/)
      expect([(yield* accept(bare)).text, read("b")]).toEqual([expect.stringContaining("history: alpha; delta"), ["1"]])
    }),
  )

  it.scoped("keeps the prompt's picture, reply and forward, at the level now in force", () =>
    Effect.gen(function* () {
      const { run, ask, rerun, command, chat, agent } = yield* inRepository({
        config: { scripted: { permissions: "full" } },
      })
      const older = yield* ask("[[say: An older answer.]]")
      yield* run("alpha")
      const attachments = [{ kind: "photo", mimeType: "image/png", bytes: new Uint8Array([1, 2, 3]) }] as const
      const sent = yield* chat.say("beta [[hang]]", { replyTo: older.id, attachments })
      yield* agent.prompted(3)
      yield* chat.say("a forwarded line", { forwardedFrom: "Sam" })
      yield* TestClock.adjust("10 seconds")
      yield* command("/permissions ask")
      yield* rerun(sent, "delta")
      expect(agent.turns.at(-1)).toMatchObject({
        settings: { level: "ask" },
        prompt: {
          text: expect.stringMatching(/^delta\n.*An older answer.*a forwarded line/s),
          images: [{ data: "AQID" }],
          literal: true,
        },
      })
    }),
  )

  it.scoped("goes to another engine that the edit names, but not to another branch", () =>
    Effect.gen(function* () {
      const other = scriptedEngine("other")
      const { run, edit, rerun, read } = yield* inRepository({ engines: [other.engine] })
      yield* run("alpha [[say: first]]")
      const beta = yield* run("beta [[write: b | 1]]")
      const moved = yield* edit(beta, "@feat/x beta")
      expect([moved.text, labels(moved)]).toEqual([
        expect.stringContaining("undoes nothing"),
        ["▶️ Send the edited message"],
      ])
      yield* rerun(beta, "/other delta")
      expect([read("b"), other.turns[0]?.prompt.text]).toEqual([
        [null],
        expect.stringMatching(/^delta\n(?!.*beta).*> alpha.*> first/s),
      ])
    }),
  )

  it.scoped("is its sender's to accept, as of the newest edit, and can be sent with nothing undone", () =>
    Effect.gen(function* () {
      const { run, edit, accept, read, chat } = yield* inRepository({
        config: { projects: { app: { chat_id: -5 } } },
        chat: { allowed_user_ids: [1, 2] },
      })
      const alpha = yield* run("alpha [[write: a | 1]]", { chat: "-5" })
      const older = yield* edit(alpha, "beta")
      const offer = yield* edit(alpha, "gamma [[history]]")
      expect(yield* chat.toastFor(yield* chat.tap(older, "Rerun"))).toContain("newer edit")
      expect(yield* chat.toastFor(yield* chat.tap(offer, "Rerun", "2"))).toContain("Only its sender")
      expect([(yield* accept(offer, /send/)).text, read("a")]).toEqual([
        expect.stringContaining("history: alpha; gamma"),
        ["1"],
      ])
    }),
  )

  it.scoped("is finished once after a crash in the middle of its undo", () =>
    Effect.gen(function* () {
      const reached = yield* Deferred.make<void>()
      let restores = 0
      const { run, edit, redo, read, chat, agent, bridge, start } = yield* inRepository({
        outlives: true,
        machine: (machine) => ({
          ...machine,
          Restore: (call) =>
            Effect.tap(machine.Restore(call), () =>
              ++restores === 2 ? Effect.zipRight(Deferred.succeed(reached, undefined), Effect.never) : Effect.void,
            ),
        }),
      })
      yield* run("alpha")
      const beta = yield* run("beta [[write: a | 1]]")
      yield* run("gamma [[write: a | 2]]")
      const offer = yield* edit(beta, "delta [[history]]")
      yield* chat.tap(offer, "Rerun")
      yield* Deferred.await(reached)
      yield* bridge.crash
      yield* start
      yield* chat.waitFor(/^done.*history: alpha; delta/s)
      expect([read("a"), agent.turns.length, agent.sessions.size]).toEqual([[null], 4, 2])
      expect((yield* chat.waitFor("Rerunning")).text).not.toContain("Left alone")
      yield* redo(offer)
      expect(read("a")).toEqual(["2"])
    }),
  )
})

describe("the plan for several turns", () => {
  const turn = (turnId: string, changes: PlannedTurn["changes"], plan: Partial<Restoration>): PlannedTurn => ({
    ...{ turnId, changes, changedAfter: [] },
    plan: { files: [], skipped: [], uncompared: [], staged: [], ...plan },
  })

  it("lists no file that was made and then deleted, yet takes it through both turns for Redo", () => {
    const { plan, steps } = foresee([
      turn("later", [{ path: "a", change: "deleted" }], { files: [{ path: "a", action: "recreate" }] }),
      turn("earlier", [{ path: "a", change: "added" }], {}),
    ])
    expect([plan.files, plan.skipped, steps.map(({ turnId }) => turnId)]).toEqual([[], [], ["earlier", "later"]])
  })

  it("follows a file that was renamed and then edited, and keeps any other reason to leave one alone", () => {
    const { plan } = foresee([
      turn(
        "later",
        [
          { path: "b", change: "modified" },
          { path: "c", change: "modified" },
        ],
        {
          files: [
            { path: "b", action: "revert" },
            { path: "c", action: "revert" },
          ],
        },
      ),
      turn(
        "earlier",
        [
          { path: "b", change: "renamed", renamedFrom: "a" },
          { path: "c", change: "added" },
        ],
        {
          files: [{ path: "a", action: "recreate" }],
          skipped: [
            { path: "b", reason: "changed-since" },
            { path: "c", reason: "only-copy" },
          ],
        },
      ),
    ])
    expect(plan.files.map(({ action, path }) => `${action} ${path}`)).toEqual(["recreate a", "remove b", "revert c"])
    expect(plan.skipped).toEqual([{ path: "c", reason: "only-copy" }])
  })
})
