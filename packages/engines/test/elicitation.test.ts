import { Reply } from "@untether/core"
import { expect, it } from "vitest"
import { parseElicitation } from "../src/elicitation.ts"

const from = { server: "tickets", message: "Fill this in." }
const form = {
  properties: {
    size: { type: "string", title: "Size", oneOf: [{ const: "s", title: "Small" }] },
    count: { type: "integer", description: "How many" },
    urgent: { type: "boolean" },
    tags: { type: "array", items: { enum: ["a", "b"] } },
    note: { type: "string" },
  },
  required: ["size", "count"],
}
const answering = (...answers: ReadonlyArray<ReadonlyArray<string>>) => Reply.Answer({ answers })

it("a form becomes a question for each field, and the answers take the fields' types", () => {
  const parsed = parseElicitation({ ...from, form })
  expect(parsed?.request.questions[0]).toMatchObject({
    text: "The MCP server tickets asks: Fill this in.\n\nSize",
    options: [{ label: "Small" }, { label: "Decline to answer" }],
  })
  expect(parsed?.result(answering(["Small"], ["3"], ["no"], ["a", "b"], ["Skip this one"]))).toEqual({
    action: "accept",
    content: { size: "s", count: 3, urgent: false, tags: ["a", "b"] },
  })
})

it.each([
  ["a denial", Reply.Deny({})],
  ["the button that declines", answering(["Decline to answer"], ["3"], ["No"], ["a"], ["x"])],
  ["an answer that does not suit its field", answering(["Small"], ["many"], ["No"], ["a"], ["x"])],
])("%s declines the form", (_, reply) =>
  expect(parseElicitation({ ...from, form })?.result(reply)).toEqual({ action: "decline" }),
)

it("a page to visit is shown, and accepted only once that is done", () => {
  const parsed = parseElicitation({ ...from, url: "https://example.com/sign-in" })
  expect(parsed?.request.questions[0]?.text).toContain("https://example.com/sign-in")
  expect([["Done"], ["later"]].map((answer) => parsed?.result(answering(answer)).action)).toEqual(["accept", "decline"])
})

it("a form of another kind cannot be asked", () =>
  expect(parseElicitation({ ...from, form: { properties: { a: { type: "object" } } } })).toBeUndefined())
