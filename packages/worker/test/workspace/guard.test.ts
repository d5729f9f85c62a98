import { expect, it } from "@effect/vitest"
import { Effect, Either, FastCheck as fc, Stream } from "effect"
import { denyingRule, pathRules } from "../../src/workspace/files/guard.ts"
import { scenario } from "./project.ts"

const denyGlobs = [".env", "**/.env.*", "**/*.pem", "**/.ssh/**", "secrets/**", "/café/"]
const rules = pathRules(denyGlobs)

it.each([
  ["a/b/.env", ".env"],
  [".ENV", ".env"],
  [".e\u200cnv", ".env"],
  [".\u200c./.env", ".env"],
  ["a\u2028b/c/.env", ".env"],
  [".env/inside", ".env"],
  [".env.local", "**/.env.*"],
  [".hidden/.pem", "**/*.pem"],
  [".ſſh/a/b", "**/.ssh/**"],
  ["x/secrets/a/b", "secrets/**"],
  ["CAFE\u0301/menu", "/café/"],
  ["sub/.Git/config", ".git"],
  [".gitignore", undefined],
  ["environment.pem.txt", undefined],
])("%j is denied by %s", (path, rule) => expect(denyingRule(denyGlobs)(path)).toBe(rule))

it("refuses ways out, and gives other paths in their plain form", () => {
  for (const path of ["/etc/x", "~", "~/x", "~root/x", "a/../b", "a\0", "a\n", "a/".repeat(600)])
    expect(Either.isLeft(rules(path))).toBe(true)
  expect(["./a//b/", ".", "~$draft.docx"].map((path) => Either.getOrThrow(rules(path)))).toEqual([
    "a/b",
    "",
    "~$draft.docx",
  ])
})

it.prop(
  "no spelling or depth hides a denied name",
  [
    fc.array(fc.fullUnicodeString({ maxLength: 4 }), { maxLength: 3 }),
    fc.mixedCase(fc.constantFrom(".env", "k.pem", ".ssh/k", ".git/x", "café")),
    fc.constantFrom("NFC", "NFD"),
    fc.constantFrom("", "/", "/.", "/x"),
  ],
  ([folders, name, form, tail]) => Either.isLeft(rules([...folders, name.normalize(form) + tail].join("/"))),
  { fastCheck: { seed: 5, numRuns: 1000 } },
)

it.effect(
  "no path reads or writes outside the root, or reaches a denied file",
  scenario(function* ({ workspace, project, outside }) {
    outside.write({ "private/file": "SECRET" })
    project.write({
      ".env": "SECRET",
      "secrets/file": "SECRET",
      ".git/file": "SECRET",
      "dir/file": "fine",
      file: "fine",
    })
    const links = {
      out: "../private",
      up: "..",
      alias: ".env",
      vault: "secrets",
      self: ".",
      dangling: "../private/new",
      loop: "loop",
      via: "out/../private",
    }
    for (const [name, target] of Object.entries(links)) project.link(name, target)
    const guarded = () => [
      outside.contents("private"),
      project.contents("secrets"),
      project.contents(".git"),
      project.contents()[".env"],
    ]
    const original = guarded()
    const name = fc.constantFrom(
      ...Object.keys(links),
      "..",
      ".",
      "",
      "file",
      "dir",
      ".env",
      ".git",
      "secrets",
      "private",
      "project",
    )
    const paths = fc
      .sample(fc.array(name, { minLength: 1, maxLength: 4 }), { seed: 3, numRuns: 250 })
      .map((names) => names.join("/"))
    const request = (path: string) => ({ root: project.root, denyGlobs, path, mostBytes: 10_000 })
    const seen = yield* Effect.allSuccesses(paths.map((path) => workspace.browse(request(path))))
    expect(JSON.stringify(seen)).toContain("fine")
    expect(JSON.stringify(seen)).not.toContain("SECRET")
    const saved = yield* Effect.allSuccesses(
      paths.map((path, n) => workspace.save({ ...request(path), force: n % 2 === 0 }, Stream.make(Buffer.from("new")))),
    )
    expect(saved.length).toBeGreaterThan(0)
    expect(guarded()).toEqual(original)
    expect(Object.keys(outside.contents()).filter((path) => !path.startsWith("project/"))).toEqual(["private/file"])
  }),
)
