import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { isKept, keep, RESTART_CODE } from "../src/keeper.ts"
import { runSelf } from "../src/run-self.ts"
import { makeWorld } from "./world.ts"

it.scopedLive("each restart is a child of the one keeper, on the code as it then stands", () =>
  Effect.gen(function* () {
    const { home, write } = yield* makeWorld
    const note = `fs.appendFileSync(process.argv[2], process.env.UNTETHER_KEPT_BY + " " + process.ppid + "\\n")`
    const upgraded = `const fs = require("fs"); ${note}; process.exit(3)`
    const script = write(
      join(home, "bridge.cjs"),
      `const fs = require("fs"); ${note}; fs.writeFileSync(__filename, ${JSON.stringify(upgraded)}); process.exit(${RESTART_CODE})`,
    )
    expect(yield* Effect.promise(() => keep([join(home, "starts")], { script }))).toBe(3)
    expect(readFileSync(join(home, "starts"), "utf8")).toBe(`${process.pid} ${process.pid}\n`.repeat(2))
    expect(isKept()).toBeFalsy()

    const killed = write(join(home, "killed.cjs"), 'process.kill(process.pid, "SIGKILL")')
    expect(yield* Effect.promise(() => keep([], { script: killed }))).toBe(137)
  }),
)

it.scopedLive("a restart begins in the folder that now has the start folder's name", () =>
  Effect.gen(function* () {
    const { home, write } = yield* makeWorld
    const script = write(join(home, "where.cjs"), 'require("fs").writeFileSync("was-here", "yes")')
    expect(yield* Effect.promise(() => keep([], { script, cwd: home }))).toBe(0)
    expect(readFileSync(join(home, "was-here"), "utf8")).toBe("yes")
  }),
)

it.scopedLive("a trial says how its process ended, and is killed when given up", () =>
  Effect.gen(function* () {
    const { home, write } = yield* makeWorld
    const run = (source: string, signal = new AbortController().signal, node = process.execPath) =>
      Effect.promise(() =>
        runSelf({ node, script: write(join(home, "self.cjs"), source), cwd: home, env: {} })(["a"], signal),
      )
    expect(yield* run("console.log(process.argv[2])")).toEqual({ stdout: "a\n", stderr: "", failure: undefined })
    expect((yield* run("process.exit(3)")).failure).toBe("exit code 3")
    expect((yield* run("for (;;);", AbortSignal.timeout(100))).failure).toBe("SIGKILL")
    expect((yield* run("", undefined, join(home, "no-node"))).failure).toContain("ENOENT")
  }),
)
