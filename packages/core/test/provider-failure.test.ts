import { expect, it } from "@effect/vitest"
import { FastCheck as fc } from "effect"
import { adviceOn, providerFailure, retryNotice } from "../src/index.ts"

const json = (message: string) => JSON.stringify({ type: "error", error: { type: "api_error", message } })

it.each([
  ["API Error: 400 messages.0: bad field", "rejected", "(error 400).\n“messages.0: bad field”"],
  [`API Error: 529 ${json("Overloaded")}`, "provider", "(error 529).\n“Overloaded”"],
  ['403: {"message":"No entry"}', "no-access", "(error 403).\n“No entry”"],
  ["unexpected status 404 Not Found: No such model, url: http://h/v1, request id: r", "no-access", "“No such model”"],
  ["exceeded retry limit, last status: 429 Too Many Requests", "limit", "was reached (error 429)."],
  ['{"error":{"type":"invalid_request_error","message":"Bad image"}}', "rejected", "request.\n“Bad image”"],
  [json(json("Model is overloaded")), "provider", "“Model is overloaded”"],
  ["502 <!DOCTYPE html><html><body>Bad gateway</body></html>", "provider", "(error 502)."],
  ["500 status code (no body)", "provider", "(error 500)."],
  ['500 {"error":{"mess', "provider", "(error 500)."],
  ["401: Incorrect API key provided", "login", "“Incorrect API key provided”"],
  ["API Error: 400 Invalid model name", "rejected", "“Invalid model name”"],
  ["API Error: 400 You're out of extra usage. Add more.", "limit", "Add more.”"],
  ["Prompt is too long", "context-full", "“Prompt is too long”"],
  ["400 This model's maximum context length is 8192 tokens", "context-full", "8192 tokens”"],
  ["The input token count (1200000) exceeds the maximum", "context-full", "maximum”"],
  ["Connection error.", "network", "“Connection error.”"],
  ["It took 500 ms too long", "other", "too long\nIf trying again does not help, try it in a terminal."],
])("%s is told in words", (raw, kind, ending) => {
  const { message, ...rest } = providerFailure(raw)
  expect([rest.kind, message.slice(-ending.length)]).toEqual([kind, ending])
})

it.prop(
  "no JSON comes through, whatever it holds",
  [
    fc.dictionary(
      fc.constantFrom("error", "message", "code"),
      fc.oneof(fc.integer(), fc.lorem(), fc.constant({ a: 1 })),
      { minKeys: 1 },
    ),
  ],
  ([body]) => !/[{}]/.test(providerFailure(`500 ${JSON.stringify(body)}`).message),
  { fastCheck: { seed: 1 } },
)

it("a retry's notice has the cause and the count, and no JSON", () =>
  expect(retryNotice(`529: ${json("Busy")}`, { attempt: 2, of: 3 })).toEqual({
    kind: "notice",
    text: "The model's provider is overloaded or has a fault (error 529). Trying again (2 of 3).",
    retrying: true,
  }))

it("advice offers /compact only where there is one, and names what a login was not given", () => {
  const engine = (compact: boolean) => ({ title: "Mine", capabilities: { levels: [], compact } })
  const full = { kind: "context-full", message: "" } as const
  expect([true, false].map((can) => adviceOn(full, engine(can)).includes("/compact"))).toEqual([true, false])
  expect(adviceOn({ kind: "login", message: "", withheld: ["ACME_KEY"] }, engine(true))).toMatch(
    /Sign in to Mine.*`ACME_KEY`.*env_extra_allow/,
  )
})
