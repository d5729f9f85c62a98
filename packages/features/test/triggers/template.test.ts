import { dirname } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { Either, FastCheck as fc } from "effect"
import { render, renderHeaders, renderPath, renderUrl } from "../../src/triggers/template.ts"

const BASE = { directory: "/base", home: "/home/me" }

const awkward = fc.constantFrom(
  "/",
  "\\",
  ".",
  "..",
  "%2e",
  "?",
  "#",
  "@",
  "&",
  "=",
  "\r\n",
  "\0",
  "~",
  "{{b}}",
  "$&",
  "\uD800",
)
const value = fc
  .array(fc.oneof(awkward, fc.fullUnicodeString({ maxLength: 3 })), { maxLength: 4 })
  .map((parts) => parts.join(""))
const always = (check: (data: { a: string; b: string }) => void) =>
  fc.assert(
    fc.property(fc.record({ a: value, b: value }), (data) => void check(data)),
    { seed: 1, numRuns: 500 },
  )

describe("a template", () => {
  it("walks objects and arrays, prints structures as JSON, and gives nothing for what is not there", () => {
    const data = { a: { list: [{ n: 0 }, false], none: null } }
    expect(render("{{ a.list.0.n }} {{a.list.1}} {{a.list.0}}", data)).toBe('0 false {\n  "n": 0\n}')
    expect(render("[{{a.none}}{{a.none.x}}{{b}}{{constructor}}{{a.__proto__}}{{a.list.length}}]", data)).toBe("[]")
  })

  it("puts values in as they are, never reading them again", () =>
    always((data) => expect(render("<{{a}}|{{b}}>", data)).toBe(`<${data.a}|${data.b}>`)))

  it("keeps a value within its header", () =>
    always((data) => expect(renderHeaders({ x: "v {{a}}" }, data).x).toMatch(/^v [ -~]*$/)))

  it("keeps a value within its part of a URL", () =>
    always((data) => {
      const rendered = renderUrl("https://api.test/v1/{{a}}/end?q={{b}}", data)
      if (Either.isLeft(rendered)) return expect(data.a).toBe("..")
      const { origin, pathname, searchParams, hash } = new URL(rendered.right)
      expect([origin, hash, [...searchParams]]).toEqual(["https://api.test", "", [["q", data.b.toWellFormed()]]])
      expect(pathname).toMatch(/^\/v1\/([^/]*\/)?end$/)
    }))

  it.each(["{{a}}", "https://{{a}}/x", "https://api.test{{a}}"])("such as %s may not choose the host", (template) =>
    expect(Either.isLeft(renderUrl(template, { a: "https://other.test/" }))).toBe(true),
  )

  it("keeps a value within one name of a path", () =>
    always((data) => {
      const { path } = Either.getOrThrow(renderPath("drop/{{a}}{{b}}x", data, BASE))
      expect(dirname(path)).toBe("/base/drop")
      expect(path).not.toMatch(/\/\.|\p{Cc}/u)
      expect(Either.getOrThrow(renderPath("{{a}}/{{b}}/x", data, BASE)).path).toMatch(/^\/base\//)
    }))

  it("may name the home folder, but neither `..` nor a folder alone", () => {
    expect(Either.getOrThrow(renderPath("~/in/a", {}, BASE)).path).toBe("/home/me/in/a")
    for (const template of ["../a", "in/.{{a}}./b", "in/{{a}}"])
      expect(Either.isLeft(renderPath(template, {}, BASE))).toBe(true)
  })
})
