import { expect, it } from "@effect/vitest"
import { textIn } from "@untether/core"
import { Effect, Stream } from "effect"
import { begun, call, out, result, says, sessionOn } from "./claude-helpers.ts"

const piece = (event: object, parent: string | null = null) =>
  out({ type: "stream_event", event, parent_tool_use_id: parent })
const start = piece({ type: "message_start" })
const delta = (text: string, parent?: string) =>
  piece({ type: "content_block_delta", delta: { type: "text_delta", text } }, parent)
const whole = (text: string) => says({ type: "text", text })

const play = Effect.fnUntraced(function* (...lines: ReadonlyArray<ReturnType<typeof out>>) {
  const { session } = yield* sessionOn([...begun, ...lines])
  const events = [...(yield* Stream.runCollect(session.run({ text: "Go" })))]
  const end = events.find((event) => event._tag === "Completed")
  return { texts: events.flatMap((event) => textIn(event) ?? []), said: end?.messages?.map(({ text }) => text) }
})

it.scopedLive("a message is reported as it is written, without thinking or a subagent's words, and said once", () =>
  Effect.gen(function* () {
    const thinking = piece({ type: "content_block_delta", delta: { type: "thinking_delta", thinking: "Hm" } })
    expect(
      yield* play(start, thinking, delta("Do"), delta("aside", "task"), delta("ne."), whole("Done."), result()),
    ).toEqual({
      texts: ["Do", "Done.", "Done."],
      said: ["Done."],
    })
  }),
)

it.scopedLive.each([
  { how: "streamed", retry: [start, delta("Done."), whole("Done.")] },
  { how: "whole", retry: [whole("Done.")] },
  { how: "with a tool", retry: [...call("Read", {}), whole("Done.")] },
])("a reply that breaks off gives way to its second try, $how", ({ retry }) =>
  Effect.gen(function* () {
    expect((yield* play(start, delta("Half a"), ...retry, result())).said).toEqual(["Done."])
  }),
)

it.scopedLive("what was read before a failure is not lost", () =>
  Effect.gen(function* () {
    expect((yield* play(start, delta("Half a"), result({ is_error: true, result: "Overloaded" }))).said).toEqual([
      "Half a",
    ])
  }),
)
