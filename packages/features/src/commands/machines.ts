import { type Command, enginesOn, type MachineHandle, Machines, machineOf, Runs } from "@untether/bridge/api"
import { bold, counted, dotted, duration, gist, inline, lines, paragraphs, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import type { LinkState } from "@untether/machine"
import { Clock, Effect } from "effect"

const ONLY_ONE = "Everything runs on the bridge's own machine. Add another with `untether machine add`."

/** `away for 5m`, or `up · 12 ms`. */
export const describeLink = (link: LinkState, now: number): string => {
  if (link._tag === "Connecting") return "connecting"
  if (link._tag === "Away") return `away for ${duration(now - link.since)}`
  return dotted("up", link.roundTripMs !== undefined && `${Math.round(link.roundTripMs)} ms`)
}

const MARKS = { Up: "🟢", Connecting: "🟡", Away: "🔴" }

const entry = Effect.fnUntraced(function* (machine: MachineHandle, now: number) {
  const link = yield* (yield* Machines).measuredLinkOf(machine)
  const isHere = (where: Parameters<typeof machineOf>[0]) => machineOf(where) === machine.name
  const projects = Object.values((yield* (yield* Configuration).current).projects).filter(isHere)
  const engines = (yield* (yield* enginesOn(machine)).confirmed).map(({ engine }) => engine.id)
  const runs = (yield* Runs).all().filter(({ job }) => isHere(job))
  const queued = runs.filter(({ state }) => state === "queued").length
  const facts = dotted(
    link ? describeLink(link, now) : "the bridge's own",
    link?._tag === "Up" && gist(link.hostname, 64),
    runs.length > queued && `${counted(runs.length - queued, "run")} under way`,
    queued > 0 && `${queued} queued`,
  )
  return lines(
    inline(`${MARKS[link?._tag ?? "Up"]} `, bold(machine.name), ` · ${facts}`),
    link?._tag === "Away" && sentence(gist(link.why, 500)),
    engines.length > 0 ? `engines: ${engines.join(", ")}` : (link?._tag ?? "Up") === "Up" && "no engine is installed",
    projects.length > 0 && `projects: ${projects.map(({ alias }) => `/${alias}`).join(" ")}`,
  )
})

/** It asks no machine anything, so none can hold it up. */
export const machines: Command = {
  name: "machines",
  description: "Each machine, and whether it is up",
  bare: true,
  yields: true,
  listed: (config) => Object.keys(config.machines).length > 0,
  onText: Effect.fnUntraced(function* () {
    const all = yield* (yield* Machines).all
    const now = yield* Clock.currentTimeMillis
    return all.length === 1 ? ONLY_ONE : paragraphs(...(yield* Effect.forEach(all, (machine) => entry(machine, now))))
  }),
}
