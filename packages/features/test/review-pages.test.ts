import { describe, expect, it } from "@effect/vitest"
import type { ChatMessage } from "@untether/local/memory-chat"
import { makeRepository, startTestBridge } from "@untether/testkit/test-bridge"
import { Effect, FastCheck as fc } from "effect"
import { folderAt, manyFiles } from "../../worker/test/workspace/project.ts"
import { partsOf, section, shortPatch } from "../src/review/hunks.ts"
import { pointedAtInDiff } from "../src/review/place.ts"

const labels = ({ buttons }: ChatMessage) => buttons.flat().map(({ label }) => label)
const patchFor = (path: string, hunks: string) =>
  `diff --git a/${path} b/${path}\n--- a/${path}\n+++ b/${path}\n${hunks}\n`
const placeIn = (text: string, quote?: string, quoteAt?: number) =>
  pointedAtInDiff({ replyTo: { id: "1", text, fromBot: true }, quote, quoteAt })?.heading?.replace(/^.*? at /, "")

describe("a reply to a diff", () => {
  const patch =
    patchFor("a.ts", "@@ -3,4 +3,4 @@ f()\n same\n\n-old\n+one\rline\n+twice\n@@ -20 +20,2 @@\n+@@ line 99\n+twice") +
    patchFor("-b.ts", "@@ -1 +1 @@\n-x\n+y") +
    "diff --git a/c b/c\n--- a/c\n+++ /dev/null\n@@ -1 +0,0 @@\n-dropped\n"
  const { text = "" } = shortPatch({ patch, files: [], truncated: false, withheld: [], uncompared: [] }, 3000) ?? {}

  it.each([
    ["same", 0, "a.ts:3"],
    ["old", 0, "a.ts:5 (removed there)"],
    ["old\n+one⏎line\n+tw", 0, "a.ts:5-6"],
    ["twice", text.indexOf("twice") + 2, "a.ts:6"],
    ["twice", text.lastIndexOf("twice") - 2, "a.ts:21"],
    ["+y", 0, "./-b.ts:1"],
    ["dropped", 0, "c (removed)"],
    [undefined, 0, "a.ts:5-21, ./-b.ts:1, c (removed)"],
    ["not there", 0, undefined],
  ])("that quotes %j near %i is at %s", (quote, at, place) => expect(placeIn(text, quote, at)).toBe(place))

  it("has the right line in whichever part of a long file it is", () => {
    const rows = fc.array(fc.tuple(fc.constantFrom("+", "-", " "), fc.nat(1500)), { minLength: 1, maxLength: 30 })
    const holds = fc.property(rows, fc.integer({ min: 1, max: 900 }), (drawn, start) => {
      const body = drawn.map(([sign, length], at) => `${sign}<${at}>${"x".repeat(length)}`)
      const pages = partsOf(patchFor("f", `@@ -1 +${start} @@\n${body.join("\n")}`), 3000).map(
        (part) => section("f", part.rows).text,
      )
      expect(Math.max(...pages.map(({ length }) => length))).toBeLessThan(3100)
      for (const [at, [sign]] of drawn.entries()) {
        const line = start + drawn.slice(0, at).filter(([earlier]) => earlier !== "-").length
        const page = pages.find((each) => each.includes(`<${at}>`)) ?? ""
        expect(placeIn(page, `<${at}>`)).toBe(`f:${line}${sign === "-" ? " (removed there)" : ""}`)
      }
    })
    fc.assert(holds, { seed: 1, numRuns: 50 })
  })
})

it.scoped("a large change is paged through file by file, across a restart, and a reply goes to its folder", () =>
  Effect.gen(function* () {
    const { project, command, ask, chat, agent, bridge, start } = yield* startTestBridge()
    yield* makeRepository(project)
    const turn = (message: ChatMessage, label: string) =>
      Effect.zipRight(
        chat.tap(message, label),
        chat.waitFor(({ id, edits }) => id === message.id && edits > message.edits),
      )
    const answer = yield* ask("@fix [[write: src/turn.ts | by the turn]]")
    const tree = folderAt(`${project}/.worktrees/fix`)
    tree.commit({ ...manyFiles(10, (at) => `src/${at}.ts`), ".env": "hush\n" })
    tree.write({ "a long.txt": Array.from({ length: 400 }, (_, at) => `row ${at + 1}\n`).join("") })

    const list = yield* command("/diff branch", { replyTo: answer.id })
    expect(list.text).toMatch(/^Since main · fix\n13 files changed.*Files 1–8 of 13/s)
    yield* Effect.zipRight(bridge.crash, start)
    const last = yield* turn(list, "Next")
    expect(labels(last).slice(-3)).toEqual(["➕ .env 🔒", "‹ Previous", "As a file"])
    const hidden = yield* turn(last, ".env")
    expect([hidden.text.includes("content hidden"), hidden.text.includes("hush")]).toEqual([true, false])
    const first = yield* turn(yield* turn(yield* turn(hidden, "All files"), "Previous"), "a long.txt")
    const second = yield* turn(first, "Next")
    expect(second.text).toContain("File 1 of 13 · part 2 of 2")
    yield* ask("why?", { replyTo: second.id, quote: "row 390" })
    expect(agent.turns.at(-1)).toMatchObject({
      cwd: tree.root,
      prompt: { text: "why?\n\n[Replying to the diff at a long.txt:390]\n> +row 390" },
    })
    tree.git("rm", "-q", "src/0.ts")
    expect((yield* turn(second, "Next")).text).toContain("src/0.ts no longer differs")

    yield* command("/ctx set app @fix")
    const shown = (text: string, replyTo?: string) => Effect.map(command(text, { replyTo }), (reply) => reply.text)
    expect(yield* shown("/diff turn.ts", answer.id)).toMatch(/^Diff · .*\+by the turn/s)
    expect(yield* shown("/diff ./src/3.ts")).toMatch(/^Since main · fix\n1 file changed.*\+3$/s)
    expect(yield* shown("/diff a long.txt")).toContain("part 1 of 2")
    expect(yield* shown("/diff .env")).toMatch(/content hidden$/)
    expect(yield* shown("/diff all src/3.ts")).toContain("matches no file that is known to have changed")
  }),
)
