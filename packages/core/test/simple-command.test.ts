import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import { afterAll, expect, it } from "@effect/vitest"
import { Effect, FastCheck } from "effect"
import { explained } from "../src/policy/ladder.ts"

const home = realpathSync(mkdtempSync(join(tmpdir(), "untether-simple-")))
const project = join(home, "app")
mkdirSync(join(project, "test"), { recursive: true })
symlinkSync(home, join(project, "out"))
afterAll(() => rmSync(home, { recursive: true }))

const wordsOf = (subject: string, folder?: string) =>
  Effect.map(
    explained(
      { kind: "approval", tool: "bash", access: "command", subject, folder },
      { level: "edits", cwd: project, home, guarded: [] },
    ),
    ({ words }) => words,
  )

it.effect.each([
  ["npm test", ["npm", "test"]],
  [" npm  test -- test/a.ts -t 'adds two' \n", ["npm", "test", "--", "test/a.ts", "-t", "adds two"]],
  ["go test ./... -run=TestA", ["go", "test", "./...", "-run=TestA"]],
  ["pytest test/a.py::test_b -xvs", ["pytest", "test/a.py::test_b", "-xvs"]],
  [`cargo test -p core ${project}/test`, ["cargo", "test", "-p", "core", `${project}/test`]],
] as const)("%j is a simple command", ([text, words]) =>
  Effect.map(wordsOf(text), (found) => expect(found).toEqual(words)),
)

it.effect.each([
  ...[
    "npm test && rm -r a",
    "npm test; ls",
    "npm test | tee a",
    "npm test &",
    "npm test\nls",
    "(npm test)",
    "! npm test",
  ],
  ...["npm test > a", "npm test 2>&1", "npm test <<< a", "npm test <(ls)", "npm test $(ls)", "npm test `ls`"],
  ...["npm test $A", 'npm test "$HOME"', "A=1 npm test", "npm test *", "npm test {a,../b}", "npm test 'open"],
  ...["npm test ..", "npm test ~", "npm test /etc", "npm test --prefix=../b", "npm test -C/tmp", "pytest --a=b,../c"],
  ...["npm test out", "npm test out/new.txt", "npm test test/../../b", "pytest @../args", "pytest --a '-b ../c'"],
  ...[
    "go test -exec rm",
    "npm test --script-shell=sh",
    "node --test --import=x",
    "make test CC=x",
    "npm test https://a.example/b",
  ],
  ...["npm test --script-sh=python3", "npm test --node-opt=-rx", "npm test -g", "node --test --inspect=0.0.0.0"],
  ...["pytest --basetemp=data", "pytest -oaddopts=-x", "pytest --rootdir=~root", "dotnet build -p:PreBuildEvent=x"],
  ...[`npm test -- --reporters='["../x"]'`, "npm test -- '--outputFile=<rootDir>/../x'"],
  ...["npm test -- --outputFile=.claude/settings.json", "cargo build --target-dir sub/../.git/hooks"],
  // One word to bash, and three commands to fish or PowerShell.
  ...[String.raw`npm test 'a\'' ; rm b ; '\'`, "npm test 'a’ ; rm b ; ‘c'", "npm test a\rrm"],
])("%j is not", (text) => Effect.map(wordsOf(text), (found) => expect(found).toBeUndefined()))

it.effect("is judged from the folder that it runs in, which must be in the project", () =>
  Effect.gen(function* () {
    expect(yield* wordsOf("npm test ..", join(project, "test"))).toEqual(["npm", "test", ".."])
    expect(yield* wordsOf("npm test", join(project, "out"))).toBeUndefined()
  }),
)

const OPERATORS = ["&&", "||", ";", "|", "&", ">", ">>", "<", "\n", "|&"]
const word = FastCheck.constantFrom("a", "-x", "'b c'", '"d"', "--e=f", "\\g")

it.effect.prop(
  "is never one with an unquoted operator between its words",
  {
    before: FastCheck.array(word),
    operator: FastCheck.constantFrom(...OPERATORS),
    gap: FastCheck.constantFrom("", " "),
    after: word,
  },
  ({ before, operator, gap, after }) =>
    Effect.map(
      wordsOf(`${["npm", "test", ...before].join(" ")}${gap}${operator}${gap}${after}`),
      (words) => words === undefined,
    ),
  { fastCheck: { seed: 17, numRuns: 100 } },
)
