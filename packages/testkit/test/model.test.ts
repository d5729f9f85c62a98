import { describe, expect, it } from "@effect/vitest"
import { Effect, FastCheck } from "effect"
import { serveModel } from "../src/model/index.ts"
import { nextReply } from "../src/model/script.ts"
import { stepsOf, withoutSteps } from "../src/steps.ts"

interface Conversation {
  readonly prompts: ReadonlyArray<string>
  readonly results?: ReadonlyArray<string>
  /** None makes it a side request. */
  readonly tools?: ReadonlyArray<string>
  readonly stream?: boolean
}

const text = (text: string) => ({ type: "text", text })

/** Each vendor's request, with an image and with text of the CLI's own that the script must not take for a prompt. */
const VENDORS = {
  anthropic: ({ prompts, results = [], tools = ["Bash"], stream = true }: Conversation) => ({
    path: "/v1/messages?beta=true",
    body: {
      ...{ model: "m", stream, tools: tools.map((name) => ({ name })) },
      messages: [
        { role: "user", content: [text("<system-reminder>own</system-reminder>"), { type: "image" }] },
        ...prompts.map((content) => ({ role: "user", content })),
        ...results.map((each) => ({ role: "user", content: [{ type: "tool_result", content: [text(each)] }] })),
      ],
    },
  }),
  chat: ({ prompts, results = [], tools = ["bash"], stream = true }: Conversation) => ({
    path: "/v1/chat/completions",
    body: {
      ...{ model: "m", stream },
      tools: tools.map((name) => ({ function: { name, parameters: { properties: { filePath: {}, edits: {} } } } })),
      messages: [
        ...prompts.map((content) => ({ role: "user", content })),
        { role: "user", content: [text("Attached image"), { type: "image_url" }] },
        { role: "assistant", content: null },
        ...results.map((content) => ({ role: "tool", content })),
      ],
    },
  }),
  gemini: ({ prompts, results = [], tools = ["run_shell_command"], stream = true }: Conversation) => ({
    path: `/v1beta/models/m:${stream ? "streamGenerateContent?alt=sse" : "generateContent"}`,
    body: {
      tools: [{ functionDeclarations: tools.map((name) => ({ name })) }],
      contents: [
        { role: "user", parts: [{ text: "<session_context>" }, { inlineData: {} }] },
        ...prompts.map((text) => ({ role: "user", parts: [{ text }] })),
        { role: "model", parts: [{ text: "earlier" }] },
        ...results.map((output) => ({ role: "user", parts: [{ functionResponse: { response: { output } } }] })),
      ],
    },
  }),
  responses: ({ prompts, results = [], tools = ["exec_command"] }: Conversation) => ({
    path: "/v1/responses",
    body: {
      model: "m",
      input: [
        { tools: [{ name: "functions", tools: tools.map((name) => ({ name })) }] },
        { role: "user", content: "<environment_context>" },
        ...prompts.map((each) => ({ role: "user", content: [text(each), { type: "input_image" }] })),
        ...results.map((each) => ({ type: "function_call_output", output: `Wall time: 0s\nOutput:\n${each}` })),
      ],
    },
  }),
}

const exchange = ({ path, body }: { readonly path: string; readonly body: unknown }, headers = {}) =>
  Effect.gen(function* () {
    const { url, turns } = yield* serveModel
    const response = yield* Effect.promise(() =>
      fetch(url + path, { method: "POST", headers, body: JSON.stringify(body) }),
    )
    const raw = yield* Effect.promise(() => response.text())
    // Most vendors nest a tool's input as a JSON string, and stream it in pieces.
    const pieces = Array.from(raw.matchAll(/"(?:partial_json|arguments)":("(?:[^"\\]|\\.)*")/g), ([, piece = ""]) =>
      JSON.parse(piece),
    )
    return { status: response.status, raw, flat: raw.replaceAll(/\\+"/g, '"') + pieces.join(""), turns }
  }).pipe(Effect.scoped)

const CALLS = {
  "bash: ls | wc": ['"command":"ls | wc"', '"command":"ls | wc"', '"command":"ls | wc"', '"cmd":"ls | wc"'],
  "read: a": ['"file_path":"a"', '"path":"a"', '"read_file"', "cat 'a'"],
  "write: a | b | c": ['"content":"b | c"', '"content":"b | c"', '"content":"b | c"', "Add File: a\\n+b | c"],
  "edit: a | b | c": ['"new_string":"c"', '"newString":"c"', '"new_string":"c"', "@@\\n-b\\n+c"],
  "ask: Which? | Red": ["AskUserQuestion", '"label":"Red"', "ask_user", '"request_user_input"'],
  "plan: p": ["ExitPlanMode", "plan_exit", '"plan_filename":"p"', "<proposed_plan>\\np\\n"],
  "todo: a | b": ['"subject":"b"', '"status":"pending"', '"description":"b"', '"step":"b"'],
  'tool: own | {"a":1}': ['{"a":1}', '{"a":1}', '{"a":1}', '{"a":1}'],
}

describe.each(Object.entries(VENDORS).map(([name, request], column) => ({ name, request, column })))(
  "the $name dialect",
  ({ request, column }) => {
    it.live("reads prompts, results and images, and streams the answer", () =>
      Effect.gen(function* () {
        const prompts = ["alpha", "[[bash: ls]] [[sleep: 1]] [[drip: 1]] [[say: well done]]"]
        const { raw, turns } = yield* exchange(request({ prompts, results: ["a.txt"] }))
        expect(turns).toMatchObject([{ prompts, results: ["a.txt"], model: "m", images: 1 }])
        expect(raw).toMatch(/data: .*"well ".*\n\n[\s\S]*data: .*"done"/)
      }),
    )

    for (const [step, expected] of Object.entries(CALLS))
      it.live(`calls a tool for ${step}`, () =>
        Effect.map(exchange(request({ prompts: [`[[${step}]]`] })), ({ flat }) =>
          expect(flat).toContain(expected[column]),
        ),
      )

    it.live("thinks, speaks, then calls tools in parallel", () =>
      Effect.map(exchange(request({ prompts: ["[[aside: Looking]] [[read: one]] [[read: two]]"] })), ({ flat }) => {
        expect(flat).toMatch(/Privately[\s\S]*Looking[\s\S]*one[\s\S]*two/)
      }),
    )

    it.live("fails with the scripted status", () =>
      Effect.forEach([429, 418], (status) =>
        Effect.map(exchange(request({ prompts: [`[[fail: ${status}]]`] })), (response) => {
          expect(response.status).toBe(status)
          expect(JSON.parse(response.raw)).toHaveProperty("error.message")
        }),
      ),
    )

    it.live("keeps a side request from the script", () =>
      Effect.gen(function* () {
        const { raw, turns } = yield* exchange(request({ prompts: ["[[fail: 500]]"], tools: [], stream: false }))
        expect(raw).toContain("Scripted summary")
        expect(turns).toEqual([])
      }),
    )

    it.live("refuses a body that it cannot read, and says why", () =>
      Effect.map(exchange({ ...request({ prompts: [] }), body: {} }), ({ status, raw }) => {
        expect(status).toBe(400)
        expect(raw).toContain("is missing")
      }),
    )
  },
)

describe("the ways of particular CLIs", () => {
  const { anthropic, chat, responses } = VENDORS
  const planning = { prompts: ["Write to /h/plans/one.md [[plan: p]]"] }
  const steered = "The user sent a new message while you were working:\n[[say: steered]]\n\nIMPORTANT: After"
  const cases = {
    "Claude drafts a plan's file first": [anthropic(planning), "toolu_draft"],
    "Claude is steered from a tool's result": [anthropic({ prompts: ["a"], results: [steered] }), '"text":"steered"'],
    "Claude gets TodoWrite if it has it": [anthropic({ prompts: ["[[todo: a]]"], tools: ["TodoWrite"] }), "activeForm"],
    "fields follow the offer": [chat({ prompts: ["[[edit: a | b | c]]"], tools: ["read", "edit"] }), '"a","edits"'],
    "Codex in code mode": [responses({ prompts: ["[[bash: ls]]"], tools: ["exec"] }), "tools.exec_command("],
    "Codex asks without waiting": [
      responses({ prompts: ["[[ask: Q | A]]"], tools: ["request_user_input_async"] }),
      '"title":"Q"',
    ],
    "Claude counts tokens": [{ path: "/v1/messages/count_tokens", body: {} }, "input_tokens"],
    "Gemini counts tokens": [{ path: "/v1beta/models/m:countTokens", body: {} }, "totalTokens"],
  } as const
  for (const [name, [request, expected]] of Object.entries(cases))
    it.live(name, () => Effect.map(exchange(request), ({ flat }) => expect(flat).toContain(expected)))

  it.live("Codex marks its side requests in a header", () =>
    Effect.map(
      exchange(responses({ prompts: ["a"] }), { "x-codex-turn-metadata": '{"request_kind":"compaction"}' }),
      ({ turns }) => expect(turns).toEqual([]),
    ),
  )

  it.live("any other path is not found", () =>
    Effect.map(exchange({ path: "/other", body: {} }), ({ status }) => expect(status).toBe(404)),
  )
})

describe("the script", () => {
  const reply = (prompt: string, results: ReadonlyArray<string> = []) =>
    nextReply({ prompts: ["alpha [[say: old]]", prompt], results, model: "m", images: 2 })

  it("makes one call at a time, waiting only for the step that is due", () => {
    const prompt = "[[sleep: 5]] [[bash: one]] [[sleep: 7]] [[bash: two]] [[results]]"
    expect(reply(prompt)).toMatchObject({ sleep: 5, move: { text: "Now step 1.", calls: [{ argument: "one" }] } })
    expect(reply(prompt, ["1"])).toMatchObject({
      sleep: 7,
      move: { text: "Now step 2.", calls: [{ argument: "two" }] },
    })
    expect(reply(prompt, ["1", "2"])).toMatchObject({ sleep: 0, drip: 0, move: { text: "results: 1 ; 2" } })
  })

  it("makes calls that are joined in one reply, and goes on after all their results", () => {
    const prompt = "[[bash: one]] [[and]] [[bash: two]] [[bash: three]]"
    expect(reply(prompt).move).toMatchObject({ calls: [{ argument: "one" }, { argument: "two" }] })
    expect(reply(prompt, ["1", "2"]).move).toMatchObject({ calls: [{ argument: "three" }] })
  })

  it.each([
    ["hello [[unknown]]", "ok"],
    ["[[say: a\\nb]]", "a\nb"],
    [`[[say64: ${btoa("]] x")}]]`, "]] x"],
    ["[[about]]", "model m, 2 images"],
    ["beta [[history]]", "history: alpha ; beta"],
  ])("answers %s", (prompt, text) => expect(reply(prompt).move).toMatchObject({ text }))

  it("gives back any JSON array as it was written, closing brackets and all", () => {
    const property = FastCheck.property(FastCheck.array(FastCheck.nat()), (numbers) => {
      const prompt = `before [[tool: ${JSON.stringify(numbers)}]]`
      expect(stepsOf(prompt).map(({ argument }) => JSON.parse(argument))).toEqual([numbers])
      expect(withoutSteps(prompt)).toBe("before")
    })
    FastCheck.assert(property, { seed: 1 })
  })
})
