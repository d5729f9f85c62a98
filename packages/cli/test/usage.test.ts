import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { COMMAND_NAMES } from "../src/command-names.ts"
import { makeWorld } from "./world.ts"

it.scopedLive("help names every command, and each command's flags", () =>
  Effect.gen(function* () {
    const { run } = yield* makeWorld
    const { code, stdout } = yield* run(["--help"])
    expect(code).toBe(0)
    for (const name of COMMAND_NAMES) expect(stdout).toContain(`\n  ${name} `)
    expect(stdout).toMatch(/--debug, --no-debug +Log in detail/)
    expect((yield* run(["run", "-h"])).stdout).toMatch(
      /Usage: untether run \[prompt\.\.\.\][\s\S]*--engine <id> +In place/,
    )
    expect((yield* run(["config", "--help"])).stdout).toContain("set <key> <value>")
    expect((yield* run(["config", "get", "--help"])).stdout).toContain("untether config get <key> [flags]")
  }),
)

it.scopedLive.each([
  [["--wizard"], "no flag `--wizard`"],
  [["--transport"], "needs a value"],
  [["confg"], "neither a command nor an engine"],
  [["claude", "codex"], "too many arguments"],
  [["config"], "one of: path, list"],
  [["config", "get"], "Missing argument <key>"],
  [["completions", "csh"], "bash, zsh, fish"],
  [["run"], "no prompt"],
] as const)("%j is a usage error, in one line", ([args, words]) =>
  Effect.gen(function* () {
    const { code, stderr } = yield* (yield* makeWorld).run(args)
    expect(code).toBe(2)
    expect(stderr).toMatch(/^error: [^\n]+\n$/)
    expect(stderr).toContain(words)
  }),
)

it.scopedLive.each(["bash", "zsh", "fish"])("completions for %s reach nested commands and flags", (shell) =>
  Effect.gen(function* () {
    const { stdout } = yield* (yield* makeWorld).run(["completions", shell])
    for (const word of ["uninstall", "config-path", "transport"]) expect(stdout).toContain(word)
    expect(stdout).not.toMatch(/log-level|--wizard|-l wizard|--completions/)
  }),
)

it.scopedLive("every command that reads the config takes --config-path, before or after its name", () =>
  Effect.gen(function* () {
    const { run, write, home } = yield* makeWorld
    const path = write(`${home}/other.toml`, "not toml")
    for (const words of [
      ["--check"],
      ["doctor"],
      ["run", "hi"],
      ["plugins"],
      ["restart"],
      ["service", "install"],
      ["config", "list"],
    ])
      for (const args of [
        [...words, "--config-path", path],
        [`--config-path=${path}`, ...words],
      ]) {
        const { stdout, stderr } = yield* run(args)
        expect(stdout + stderr).toContain(path)
      }
    for (const name of ["init", "chat-id"]) expect((yield* run([name, "--help"])).stdout).toContain("--config-path")
  }),
)
