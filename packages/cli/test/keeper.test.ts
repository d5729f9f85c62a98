import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { isKept, keep, RESTART_CODE } from "../src/keeper.ts"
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
    expect(yield* Effect.promise(() => keep([join(home, "starts")], script))).toBe(3)
    expect(readFileSync(join(home, "starts"), "utf8")).toBe(`${process.pid} ${process.pid}\n`.repeat(2))
    expect(isKept()).toBeFalsy()

    const killed = write(join(home, "killed.cjs"), 'process.kill(process.pid, "SIGKILL")')
    expect(yield* Effect.promise(() => keep([], killed))).toBe(137)
  }),
)
