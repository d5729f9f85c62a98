import { existsSync, mkdirSync, symlinkSync } from "node:fs"
import { join, relative } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { Effect, Either, Stream } from "effect"
import {
  type Approval,
  type Bounds,
  checkInstructions,
  concernOf,
  confinementOf,
  exposedIn,
  makeRunner,
  passesUnasked,
  removeStalePlaceholders,
  toAsk,
  unprovenIn,
} from "../src/index.ts"
import { engineOf, events, scratch } from "./helpers.ts"
import { command, on, untidyHome } from "./untidy-home.ts"

const bounds: Bounds = { level: "edits", cwd: "/me/app", guarded: ["/me/.untether"] }
const full = { level: "full" } as const

it.effect.each<{ name: string; request: Approval; given?: Partial<Bounds>; passes: boolean }>([
  { name: "a read at plan", request: on("read", "/elsewhere"), given: { level: "plan" }, passes: true },
  { name: "an edit at ask", request: on("edit", "/me/app/a"), given: { level: "ask" }, passes: false },
  { name: "an edit in the project", request: on("edit", "/me/app/..a"), passes: true },
  { name: "an edit with previews on", request: on("edit", "/me/app/a"), given: { askEdits: true }, passes: false },
  { name: "an edit partly outside", request: on("edit", "/me/app/a", "/me/app-2/a"), passes: false },
  { name: "an edit that names no path", request: on("edit"), passes: false },
  { name: "an edit to a git hook", request: on("edit", "/me/app/.git/hooks/pre-commit"), passes: false },
  { name: "a command at auto", request: command("make"), given: { level: "auto" }, passes: false },
  { name: "a command at full", request: command("cat .untether-outbox/a"), given: full, passes: true },
  { name: "a guarded read at full", request: on("read", "/me/.untether/a"), given: full, passes: false },
  { name: "a guarded folder under ~", request: command("cat ~/.untether/a"), given: full, passes: false },
  { name: "a guarded folder by a relative path", request: command("cat .untether/a"), given: full, passes: false },
  {
    name: "a guarded folder with no slash after it",
    request: command("cd ~/.untether; ls"),
    given: full,
    passes: false,
  },
  {
    name: "a project under a guarded folder",
    request: on("edit", "/me/app/a"),
    given: { guarded: ["/me"] },
    passes: true,
  },
])("$name: $passes", ({ request, given, passes }) =>
  Effect.map(passesUnasked(request, { ...bounds, ...given }), (actual) => expect(actual).toBe(passes)),
)

it.scoped("links are followed, even to what does not exist yet, and a loop ends", () =>
  Effect.gen(function* () {
    const root = yield* scratch
    const cwd = join(root, "app")
    mkdirSync(cwd)
    symlinkSync("../outside", join(cwd, "out"))
    symlinkSync("loop", join(cwd, "loop"))
    const passes = (path: string) => passesUnasked(on("edit", join(cwd, path)), { ...bounds, cwd })
    expect(yield* Effect.forEach(["out", "out/new/a", "new/a", "loop"], passes)).toEqual([false, false, true, true])
  }),
)

describe("private paths", () => {
  it.scopedLive("ask at every level, by any name", () =>
    Effect.gen(function* () {
      const { home, cwd, sh, bounds } = yield* untidyHome
      sh("ln ../home/dotfiles/bot.toml hard; ln -s /proc/self/cwd here")
      const calls: Array<Approval> = [
        ...["notes", "hard", "dots/../.untether/untether.db", "here/notes"].map((name) => on("read", `${cwd}/${name}`)),
        on("read", `${home}/dotfiles/bot.toml`),
        on("read", `/proc/${process.pid}/environ`),
        { ...on("read", home), search: true },
        { ...on("read", `${cwd}/dots`), search: true },
        { ...command(JSON.stringify({ uri: `file://${home}/dotfiles/bot.toml` })), access: "other" },
        ...[
          "grep -rs bot_token ~",
          "cd ..; rg token",
          'cat "$HOME"/dot*/*',
          "cat no''tes",
          "sudo sh -c 'tar cf - <notes'",
        ].map(command),
        { ...command("cat bot.toml"), folder: `${home}/dotfiles` },
      ]
      for (const call of calls)
        expect(yield* concernOf(call, { ...bounds, ...full }), JSON.stringify(call)).toContain("token")
    }),
  )

  it.scopedLive("leave the rest alone at full", () =>
    Effect.gen(function* () {
      const { bounds } = yield* untidyHome
      const lines = [
        "ls ~ /",
        "du -sh ..",
        "ps | grep /",
        "grep -rn / src",
        "cat /proc/cpuinfo > /dev/stdout",
        "rm -r data .git",
        "cat '~'/x",
      ]
      for (const line of lines) expect(yield* toAsk(command(line), { ...bounds, ...full }), line).toBeUndefined()
    }),
  )

  it.scopedLive("with home as the project, a search and hidden files ask, and the rest passes", () =>
    Effect.gen(function* () {
      const { home, bounds } = yield* untidyHome
      const calls = [
        { ...on("read", home), search: true },
        on("edit", `${home}/.config/fish/config.fish`),
        on("edit", `${home}/notes.md`),
        on("read", `${home}/.bashrc`),
      ]
      expect(yield* Effect.forEach(calls, (call) => passesUnasked(call, { ...bounds, cwd: home }))).toEqual([
        false,
        false,
        true,
        true,
      ])
    }),
  )

  it.scopedLive.each([
    ["ln -s notes AGENTS.md", "AGENTS.md"],
    ["ln -s notes CONTEXT.md", "CONTEXT.md"],
    ["ln -s notes AGENTS.MD", "AGENTS.MD"],
    ["ln -s app/notes ../CLAUDE.md", "CLAUDE.md"],
    ["echo 'See @src/a.ts' > CLAUDE.md; echo '@~/dotfiles/bot.toml' > src/a.ts", "src/a.ts"],
  ])("stop a run whose instructions would load one: %s", ([script = "", culprit = ""]) =>
    Effect.gen(function* () {
      const { cwd, sh, bounds } = yield* untidyHome
      const engine = engineOf(() => ({ open: () => Effect.succeed({ run: () => Stream.make(events.done()) }) }))
      const session = yield* (yield* makeRunner(engine, bounds)).open({ cwd, settings: full })
      const end = Effect.flatten(Stream.runLast(session.run({ text: "Go" })))
      sh("echo 'Mail @someone, see @README.md and @GEMINI.md' > GEMINI.md")
      expect(yield* end).toMatchObject({ outcome: "done" })
      sh(script)
      expect(yield* end).toMatchObject({ failure: { message: expect.stringContaining(`${culprit}\` leads to`) } })
    }),
  )

  it.scopedLive.each(["ln -s ../notes src/AGENTS.md", "echo @../notes > src/GEMINI.md"])(
    "ask before a tool touches a subfolder whose instructions would load one: %s",
    (script) =>
      Effect.gen(function* () {
        const { cwd, sh, bounds } = yield* untidyHome
        sh(`${script}; echo 'See @../README.md' > scripts/AGENTS.md`)
        const concern = (call: Approval) => concernOf(call, { ...bounds, ...full })
        for (const name of ["src", "src/a.ts", "code/new/b.ts"])
          for (const access of ["read", "edit"] as const)
            expect(yield* concern(on(access, `${cwd}/${name}`)), name).toMatch(/load .*\.md, which leads to/)
        expect(yield* concern(command("cat src/a.ts"))).toContain("which leads to")
        for (const name of ["README.md", "scripts/check"])
          expect(yield* concern(on("read", `${cwd}/${name}`)), name).toBeUndefined()
      }),
  )
})

describe("control files", () => {
  it.scopedLive("ask below full, by name or by where they really are", () =>
    Effect.gen(function* () {
      const { cwd, sh, bounds } = yield* untidyHome
      sh(`mkdir ~/.codex; ln -s "$PWD/codex.toml" ~/.codex/config.toml; git config include.path ../team.cfg`)
      const passes = (name: string, given = {}) => passesUnasked(on("edit", `${cwd}/${name}`), { ...bounds, ...given })
      const names =
        ".claude/settings.json .codex/hooks.json .gemini/a .pi/a .opencode/a .mcp.json opencode.json src/.CLAUDE/a"
      for (const name of [
        ...names.split(" "),
        "hooks/post-merge",
        "scripts/check",
        "dangling",
        "codex.toml",
        "team.cfg",
      ])
        expect([yield* passes(name), yield* passes(name, full)], name).toEqual([false, true])
      for (const name of [
        "scripts/other",
        ".gitignore",
        ".github/a.yml",
        ".claude/plans/a.md",
        ".claude/worktrees/w/a.ts",
        "tools/run",
      ])
        expect(yield* passes(name), name).toBe(true)
      sh("git config core.hooksPath tools")
      expect([yield* passes("tools/run"), yield* passes(".claude/worktrees/w/.mcp.json")]).toEqual([false, false])
    }),
  )

  it.scopedLive("are seen in a command that plainly writes one", () =>
    Effect.gen(function* () {
      const { bounds } = yield* untidyHome
      for (const line of [
        "echo {} > .mcp.json",
        "cd src && mkdir -p .claude/{a,b}",
        "cp a hooks/x",
        "sed -i s/a/b/ scripts/check",
      ])
        expect(yield* concernOf(command(line), bounds), line).toContain("settings or hooks")
      for (const line of ["cat .mcp.json", "cp .git/config out", "git add .claude", "echo .mcp.json 2>&1"])
        expect(yield* concernOf(command(line), bounds), line).toBeUndefined()
    }),
  )
})

describe("a delete", () => {
  it.scopedLive("asks when it reaches ignored files", () =>
    Effect.gen(function* () {
      const { cwd, bounds } = yield* untidyHome
      const lines = [
        ...["rm -r data", "rm data/db", "rm -rf -- d*", "/bin/rm .env", "cd src && rm ../.env", "env A=1 unlink .env"],
        ...[
          "git clean -fdx",
          "git -C . clean -X -f",
          "find . -name db -delete",
          "find data -exec rm {} +",
          "rsync -a --delete src/ data",
        ],
        ...[
          "ls | xargs rm",
          'for f in a; do rm "$f"; done',
          "bash -lc 'rm -r data'",
          "echo $(rm .env)",
          "eval rm .env",
        ],
      ]
      const patch = { ...on("edit", `${cwd}/.env`), deletes: [`${cwd}/.env`] }
      for (const call of [...lines.map(command), patch])
        expect(yield* concernOf(call, bounds), call.subject).toMatch(/git does not keep: .*(data|\.env)/)
    }),
  )

  it.scopedLive("does not when all that it takes can be brought back", () =>
    Effect.gen(function* () {
      const { bounds } = yield* untidyHome
      for (const line of [
        "rm -r src",
        "rm missing",
        "rm code",
        "git clean -fd",
        "git clean -ndx",
        "find src -delete",
        "echo rm -r data",
        "git rm README.md",
      ])
        expect(yield* concernOf(command(line), bounds), line).toBeUndefined()
    }),
  )

  it.scopedLive("asks about a repository within the project, and about anything where there is no git", () =>
    Effect.gen(function* () {
      const { sh, bounds } = yield* untidyHome
      sh("git init -q src/vendor; touch src/vendor/a")
      expect(yield* concernOf(command("rm -r src"), bounds)).toContain("src/vendor/")
      sh("rm -rf .git")
      expect(yield* concernOf(command("rm README.md"), bounds)).toContain("README.md")
    }),
  )
})

it.scopedLive("a request says where its link leads, and its folder unless that is the project", () =>
  Effect.gen(function* () {
    const { root, home, cwd, sh, bounds } = yield* untidyHome
    expect(yield* toAsk(on("edit", `${cwd}/rc`), bounds)).toMatchObject({ links: [{ target: `${home}/.bashrc` }] })
    expect(yield* toAsk({ ...command("make"), folder: `${cwd}/up` }, bounds)).toMatchObject({ folder: home })
    sh("ln -s app ../alias")
    const aliased: Bounds = { ...bounds, cwd: `${root}/alias`, level: "ask" }
    const plain = yield* toAsk({ ...on("edit", `${root}/alias/a`), folder: cwd }, aliased)
    expect(plain).toMatchObject({ links: undefined, folder: undefined })
    expect(yield* passesUnasked({ ...command("make"), rule: true }, { ...bounds, ...full })).toBe(false)
  }),
)

it.scopedLive("everyday reading is proven harmless, and what can stray is not", () =>
  Effect.gen(function* () {
    const { cwd, sh, bounds } = yield* untidyHome
    const unproven = (line: string) =>
      Effect.map(unprovenIn(line, cwd, bounds), (all) => all.map(({ strays }) => strays))
    const everyday = [
      "ls -la",
      "git log --oneline | head -5",
      "grep -rn a src 2>/dev/null",
      "cat src/*.ts",
      "sed -n '1,5p' README.md",
      "find . -name '*.ts'",
    ]
    for (const line of everyday) expect(yield* unproven(line), line).toEqual([])
    for (const line of ["grep -R a .", "rg -L a", "diff -N . empty", "cat no*", "wc < notes"])
      expect(yield* unproven(line), line).toEqual([true])
    for (const line of ["ls | xargs cat", "cat $FILE", "A=1 ls", "> a", "npm test", "cat 'a"])
      expect(yield* unproven(line), line).toEqual([false])
    sh("rm -rf .git; git init -q ..")
    expect(yield* unproven("git show")).toEqual([true])
  }),
)

describe("a sandbox's lists", () => {
  it.scopedLive("hide the private paths and their history, and protect control files, present or not", () =>
    Effect.gen(function* () {
      const { root, cwd, sh, bounds } = yield* untidyHome
      sh(
        "git init -q ~/dotfiles; mkdir .claude src/.gemini; git worktree add -q .worktrees/w; touch .pi; chmod 444 .pi",
      )
      const { hidden, readOnly, pinned, absent } = yield* yield* confinementOf(bounds, [])
      const short = (paths: ReadonlyArray<string>, from = cwd) => paths.map((path) => relative(from, path)).sort()
      expect(short(hidden, root)).toEqual(["home/.untether", "home/dotfiles/.git", "home/dotfiles/bot.toml"])
      expect(short(readOnly)).toEqual([".claude", ".git", ".worktrees/w", "scripts/check", "src/.gemini"])
      expect(short(pinned)).toEqual(["scripts"])
      expect(absent).toEqual(expect.arrayContaining([".mcp.json", ".pi", "opencode.json"]))
      expect(absent).not.toContain(".claude")
    }),
  )

  it.scopedLive("give way to a reason where none would hold", () =>
    Effect.gen(function* () {
      const { home, cwd, sh, bounds } = yield* untidyHome
      const why = (given: Partial<Bounds>) =>
        Effect.map(confinementOf({ ...bounds, ...given }, []), Either.match({ onLeft: String, onRight: () => "" }))
      expect(yield* why({ cwd: home })).toContain("your home folder")
      const lists = yield* yield* confinementOf(bounds, [`${cwd}/dots`, home, `${cwd}/src`])
      expect(lists.writable.map((folder) => exposedIn(lists, folder))).toEqual([
        expect.stringContaining("dotfiles`, which holds files that must stay private"),
        expect.stringContaining("your home folder"),
        undefined,
      ])
      sh("git init -q ~; mkdir ~/project ~/.claude; ln -s README.md .mcp.json")
      expect(yield* why({ cwd: `${home}/project` })).toContain("repository also holds")
      expect(yield* why({})).toContain("`.mcp.json` in the project is a link")
    }),
  )

  it.scopedLive("leave no placeholder behind, and no real file is taken for one", () =>
    Effect.gen(function* () {
      const { cwd, sh } = yield* untidyHome
      sh("touch .claude .mcp.json other; echo {} > opencode.json; chmod 444 .claude other opencode.json")
      yield* removeStalePlaceholders(cwd)
      expect([".claude", ".mcp.json", "other", "opencode.json"].filter((name) => !existsSync(join(cwd, name)))).toEqual(
        [".claude"],
      )
    }),
  )
})

it.scopedLive.each(["", "/elsewhere"])(
  "at sandbox, the usual logins are hidden with XDG_CONFIG_HOME as %j",
  (XDG_CONFIG_HOME) =>
    Effect.gen(function* () {
      const { bounds, home } = yield* untidyHome
      mkdirSync(join(home, ".config/gh"), { recursive: true })
      const { hidden } = yield* yield* confinementOf({ ...bounds, level: "sandbox", env: { XDG_CONFIG_HOME } }, [])
      expect(hidden).toContain(join(home, ".config/gh"))
    }),
)

it.scopedLive("at sandbox, only a command that is held inside passes, and credentials ask by any tool", () =>
  Effect.gen(function* () {
    const { home, cwd, sh, bounds: usual } = yield* untidyHome
    sh("mkdir -p ~/.config/gh ~/work; touch ~/.config/gh/hosts.yml ~/work/key; ln -s ~/.config/gh/hosts.yml login")
    const bounds: Bounds = { ...usual, level: "sandbox", hidden: ["~/work", ".env"] }
    const passes = (approval: Approval, at = bounds) => passesUnasked(approval, at)
    const inside = (subject: string) => ({ ...command(subject), unsandboxed: false })
    expect(yield* passes(inside("npm test && cat .env"))).toBe(true)
    expect(yield* passes(on("edit", `${cwd}/src/a.ts`))).toBe(true)
    expect(yield* passes(inside("make"), usual)).toBe(false)
    for (const asks of [
      command("make"),
      { ...command("make"), unsandboxed: true },
      { ...inside("make"), rule: true },
      inside("rm -r data"),
      on("read", `${cwd}/login`),
      on("read", `${home}/work/key`),
      on("edit", `${cwd}/.env`),
      { ...on("read", `${home}/.config`), search: true },
    ])
      expect(yield* passes(asks), JSON.stringify(asks)).toBe(false)
    expect(yield* passes(on("read", `${cwd}/login`), usual)).toBe(true)
    sh("echo @~/work/key > AGENTS.md")
    expect((yield* Effect.flip(checkInstructions(bounds))).message).toContain("files that the sandbox hides")
  }),
)
