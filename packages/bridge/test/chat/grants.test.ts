import { describe, expect, it } from "@effect/vitest"
import type { Approval } from "@untether/core"
import type { ChatMessage } from "@untether/local/memory-chat"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { FINAL, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Effect } from "effect"
import { kindFor } from "../../src/requests/kinds.ts"

const approval = (subject: string, more: Partial<Approval> = {}): Approval => ({
  ...{ kind: "approval", tool: "bash", access: "command", subject, words: subject.split(" ") },
  ...more,
})
const step = (name: string, ...given: Parameters<typeof approval>) =>
  `[[${name}: ${JSON.stringify(approval(...given))} ]]`
const run = (...given: Parameters<typeof approval>) => step("request", ...given)
const labels = ({ buttons }: ChatMessage) => buttons.flat().map(({ label }) => label)

const begin = Effect.fnUntraced(function* (options?: TestBridgeOptions) {
  const world = yield* startTestBridge(options)
  const card = (subject: string) =>
    world.chat.waitFor((message) => message.text.includes(subject) && labels(message).includes("✅ Approve"))
  /** Opens a request's "More…", and gives the card as it then is. */
  const more = (subject: string) =>
    Effect.zipRight(
      Effect.flatMap(card(subject), (shown) => world.chat.tap(shown, "More…")),
      world.offers(/rest of this turn/),
    )
  return { ...world, card, more }
})

describe("a command's kind", () => {
  it.each([
    ["npm test -- a", "npm test …"],
    ["npm run lint --silent", "npm run lint …"],
    ["python3 -m pytest -x", "python3 -m pytest …"],
    ["make check all", "make check …"],
    ["npm run --silent lint", undefined],
    ["npm run", undefined],
    ["npm install", undefined],
    ["npm testing", undefined],
    ["./npm test", undefined],
    ["rm -r build", undefined],
  ])("of %s is %s", (subject, covers) => expect(kindFor(approval(subject), [" make  check"])?.covers).toBe(covers))

  it.each([{ words: undefined }, { concern: "The bot token." }, { rule: true }, { opaque: true }])(
    "is none with %j",
    (more) => expect(kindFor(approval("npm test", more), [])).toBeUndefined(),
  )

  it.scoped("is allowed with one tap, in that folder, until it is withdrawn", () =>
    Effect.gen(function* () {
      const { chat, more, card, replyTo, ask, command } = yield* begin()
      const sent = yield* chat.say(`${step("raise", "npm test -- b")} ${run("npm test -- a")} ${run("npm test")}`)
      expect((yield* card("-- a")).text).not.toMatch(/covers|sandbox/)
      const opened = yield* more("-- a")
      expect(opened.text).toContain("runs outside the sandbox")
      yield* chat.tap(opened, "Allow npm test …")
      yield* replyTo(sent, FINAL)
      // The other request was open at the time.
      yield* chat.waitFor(/^✅ Approved · npm test -- b$/)
      expect(yield* chat.waitFor(/^✅ Approved, with any npm test … this session · npm test -- a$/)).toMatchObject({
        buttons: [],
      })
      yield* ask(run("npm test -- c"))

      const elsewhere = yield* chat.say(run("npm test -- d", { folder: "/elsewhere" }))
      yield* chat.tap(yield* card("-- d"), /Deny/)
      yield* replyTo(elsewhere, FINAL)
      const page = yield* command("/permissions")
      expect(page.text).toContain("Also allowed in this session\n• npm test …")
      expect(yield* chat.toastFor(yield* chat.tap(page, /Withdraw npm test/))).toContain("Withdrawn")
      yield* chat.say(run("npm test -- e"))
      yield* card("-- e")
    }),
  )
})

it.scoped("the rest of a turn covers no private path or ask rule, outlasts a crash, and ends with the run", () =>
  Effect.gen(function* () {
    const { chat, more, card, replyTo, bridge, start } = yield* begin({ outlives: true })
    const steps = [
      run("one"),
      run("two"),
      run("three", { concern: "The bot token." }),
      run("four"),
      run("five", { rule: true }),
    ]
    const sent = yield* chat.say(`${steps.join(" ")} [[results]]`)
    const opened = yield* more("one")
    expect(labels(opened).filter((label) => label.startsWith("Allow"))).toEqual(["Allow the rest of this turn"])
    yield* chat.tap(opened, /rest of this turn/)
    const third = yield* card("three")
    yield* bridge.crash
    yield* start
    yield* chat.tap(third, /Approve/)
    yield* chat.tap(yield* card("five"), /Deny/)
    expect((yield* replyTo(sent, FINAL)).text).toMatch(/(approved; ){4}denied/)
    yield* chat.say(run("six"))
    yield* card("six")
  }),
)

describe("a change of level", () => {
  it.scoped("reaches the running turn, and a lower one ends what was allowed for it", () =>
    Effect.gen(function* () {
      const { chat, more, command, replyTo, agent } = yield* begin()
      const sent = yield* chat.say(`${run("one")} [[ask: Ready? | Yes]] ${run("two")} [[bash: three]] [[results]]`)
      yield* chat.tap(yield* more("one"), /rest of this turn/)
      const question = yield* chat.waitFor(/Ready/)
      expect((yield* command("/permissions ask")).text).toContain("The running turn has it too")
      yield* command("/ping")
      yield* chat.tap(question, "Yes")
      const second = yield* more("two")
      yield* chat.tap(second, /sandbox level/)
      yield* chat.waitFor(/Permissions: sandbox/)
      yield* command("/ping")
      yield* chat.tap(second, /Approve/)
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/approved; Yes; approved; approved[\s\S]*sandbox/)
      expect(agent.turns).toHaveLength(1)
    }),
  )

  it.scoped("to the level in force ends what was allowed for the turn", () =>
    Effect.gen(function* () {
      const { chat, more, card, command } = yield* begin()
      yield* chat.say(`${run("one")} [[ask: Ready? | Yes]] ${run("two")}`)
      yield* chat.tap(yield* more("one"), /rest of this turn/)
      const question = yield* chat.waitFor(/Ready/)
      yield* command("/permissions edits")
      expect((yield* command("/permissions")).text).not.toContain("rest of this turn")
      yield* chat.tap(question, "Yes")
      yield* card("two")
    }),
  )

  it.scoped("stops and continues a turn whose engine cannot take it, and leaves other topics alone", () =>
    Effect.gen(function* () {
      const { engine, turns, prompted } = scriptedEngine("fixed", { liveLevels: false })
      const { chat, card, command, replyTo } = yield* begin({ engines: [engine] })
      const sent = yield* chat.say("/fixed [[bash: one]]", { topic: "5" })
      yield* chat.say("/fixed [[hang]]", { topic: "6" })
      yield* Effect.zipRight(card("one"), prompted(2))
      yield* command("/permissions plan", { topic: "5" })
      expect((yield* replyTo(sent, FINAL)).text).toMatch(/^done/)
      yield* chat.waitFor(/^↪️ Going on at the plan level · one$/)
      expect(turns.slice(2)).toMatchObject([
        {
          settings: { level: "plan" },
          prompt: { text: expect.stringContaining("Carry on") },
          sessionId: turns.find(({ prompt }) => prompt.text.includes("one"))?.sessionId,
        },
      ])
    }),
  )
})
