import type { DeskAction, DeskPluginState } from "@untether/machine"
import { changePlugins } from "@untether/worker/desk-plugins"
import { Effect } from "effect"
import type { Installation } from "./installation.ts"
import { Shell } from "./shell.ts"
import { bridgeOf, workerFolderOf } from "./worker/control.ts"

/** Acts on this machine's agents, as this shell's variables find them. */
export const changeDesk = Effect.fnUntraced(function* (found: Installation, action: DeskAction, transport?: string) {
  const { env } = yield* Shell
  const folder = workerFolderOf(bridgeOf(found, transport)).path
  return yield* changePlugins({ engines: found.engines, env, folder }, action)
})

export const describePlugin = ({ state, path, seen }: DeskPluginState): string => {
  if (state === "absent") return "not installed"
  if (state === "blocked") return `not installed: ${path} is not untether's. Move it, then install again`
  if (state === "elsewhere")
    return "it reports to another config's bridge. `untether desk install` moves it to this one"
  if (!seen) return `installed as ${path}. No terminal has been seen yet`
  return seen.shortfall ? `installed, but ${seen.shortfall}` : `installed as ${path}, and all of it works`
}

export const fallsShort = ({ state, seen }: DeskPluginState): boolean =>
  state === "blocked" || state === "elsewhere" || (state === "installed" && seen?.shortfall !== undefined)

export const AFTER_INSTALL =
  "A terminal that is open already joins once you restart its agent (or run /reload-plugins in Claude Code, /reload in Pi)."
