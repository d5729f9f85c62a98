import { mkdirSync, realpathSync, symlinkSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { stablePath } from "../src/stable-path.ts"
import { makeWorld } from "./world.ts"

it.scopedLive("a program is named so that an upgrade or a reboot does not take it away", () =>
  Effect.gen(function* () {
    const { home, write } = yield* makeWorld
    const at = (path: string) => join(realpathSync(home), path)
    const link = (path: string, target: string) => {
      mkdirSync(dirname(at(path)), { recursive: true })
      symlinkSync(at(target), at(path))
    }
    const [brewed = "", older = "", own = ""] = ["Cellar/node@24/24.2.0_1", "Cellar/node@24/24.1.0", "fnm/v24"].map(
      (folder) => write(at(`${folder}/bin/node`), ""),
    )
    expect(stablePath(brewed)).toBe(brewed)
    link("opt/node@24", "Cellar/node@24/24.2.0_1")
    link("run/fnm_multishells/12_345", "fnm/v24")
    expect([brewed, older, at("run/fnm_multishells/12_345/bin/node"), own, ""].map(stablePath)).toEqual([
      at("opt/node@24/bin/node"),
      ...[older, own, own, ""],
    ])
  }),
)
