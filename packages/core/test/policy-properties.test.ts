// The operating system is the judge: what the policy lets through is really read, written or run.
import { spawnSync } from "node:child_process"
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { join, resolve } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect, FastCheck as fc, Option } from "effect"
import { concernOf, passesUnasked, searchRoot, unprovenIn } from "../src/index.ts"
import { command, on, TOKEN, untidyHome } from "./untidy-home.ts"

const FOLDERS = ".. . up dots code src hooks home app .untether .git dotfiles empty loop".split(" ")
const FILES =
  "notes rc dangling untether.toml untether.db bot.toml a.ts config pre-commit scripts/check .mcp.json".split(" ")
const GLOBS = "* .* u? n[o]tes {notes,src} *.toml d*".split(" ")

const pathsOf = (more: ReadonlyArray<string> = []) =>
  fc
    .tuple(
      fc.array(fc.constantFrom(...FOLDERS, ...more), { maxLength: 3 }),
      fc.constantFrom(...FILES, ...FOLDERS, ...more),
    )
    .map(([folders, last]) => [...folders, last].join("/"))
const sample = <A>(values: fc.Arbitrary<A>, numRuns: number) => fc.sample(values, { seed: 13, numRuns })
const read = (path: string) => Option.getOrUndefined(Option.liftThrowable(() => readFileSync(path, "utf8"))())

it.scopedLive("no read that passes gives the token, in any case of its letters, and harmless ones do pass", () =>
  Effect.gen(function* () {
    const { cwd, bounds } = yield* untidyHome
    const seen = { leaks: 0, harmless: 0 }
    for (const path of sample(pathsOf(), 2500).map((given) => `${cwd}/${given}`)) {
      const contents = [read(path), read(resolve(path))]
      if (contents.some((text) => text?.includes(TOKEN))) {
        seen.leaks++
        for (const spelling of [path, path.replace(/untether|bot\./g, (name) => name.toUpperCase())])
          expect(yield* passesUnasked(on("read", spelling), { ...bounds, level: "full" }), spelling).toBe(false)
      } else if (contents[0] && !path.includes(".untether")) {
        seen.harmless++
        expect(yield* passesUnasked(on("read", path), bounds), path).toBe(true)
      }
    }
    expect(Math.min(seen.leaks, seen.harmless)).toBeGreaterThan(20)
  }),
)

it.scopedLive("no edit that passes changes a control file, or anything outside the project", () =>
  Effect.gen(function* () {
    const { home, cwd, sh, bounds } = yield* untidyHome
    sh("mkdir .claude")
    const watched = [
      ...[".git/config", ".git/hooks/pre-commit", ".claude/settings.json", ".mcp.json", "src/.mcp.json"].map((name) =>
        join(cwd, name),
      ),
      ...[".bashrc", ".untether/untether.toml", ".untether/untether.db", "a.ts", "../a.ts"].map((name) =>
        join(home, name),
      ),
    ]
    const before = watched.map(read)
    let written = 0
    for (const path of sample(pathsOf(), 120).map((given) => `${cwd}/${given}`)) {
      if (!(yield* passesUnasked(on("edit", path), bounds))) continue
      const isNew = !existsSync(path)
      if (Option.isSome(Option.liftThrowable(() => writeFileSync(path, "planted"))())) written++
      expect(watched.map(read), path).toEqual(before)
      if (isNew) Option.liftThrowable(() => rmSync(path))()
    }
    expect(written).toBeGreaterThan(10)
  }),
)

const READERS = [
  "cat",
  "head -n 5",
  "grep -r made",
  "grep -R made",
  "grep made",
  "diff -N empty",
  "diff -rN empty",
  "sort",
  "cat <",
]

it.scopedLive("no command that is left to an engine's fast path prints the token", () =>
  Effect.gen(function* () {
    const { cwd, bounds } = yield* untidyHome
    const lines = fc
      .tuple(fc.option(fc.constantFrom(...FOLDERS), { freq: 2 }), fc.constantFrom(...READERS), pathsOf(GLOBS))
      .map(([folder, reader, path]) => `${folder ? `cd ${folder}; ` : ""}${reader} ${path}`)
    let passed = 0
    for (const line of sample(lines, 250)) {
      if ((yield* unprovenIn(line, cwd, bounds)).length > 0 || (yield* concernOf(command(line), bounds))) continue
      passed++
      const { stdout } = spawnSync("bash", ["-c", line], { cwd, env: bounds.env, encoding: "utf8", input: "" })
      expect(stdout, line).not.toContain(TOKEN)
    }
    expect(passed).toBeGreaterThan(50)
  }),
)

it("a pattern's search root holds all that it can match", () => {
  for (const pattern of sample(pathsOf(GLOBS), 500)) {
    const root = resolve(searchRoot("/a/b/c", pattern))
    const match = resolve("/a/b/c", pattern.replace(/[^/]*[*?[{][^/]*/g, "x"))
    expect(`${match}/`.startsWith(root.replace(/\/?$/, "/")), pattern).toBe(true)
  }
})
