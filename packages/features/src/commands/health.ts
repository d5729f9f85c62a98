import { type Command, dayOf, Extensions, History, Lifecycle, Machines, Runs } from "@untether/bridge/api"
import { counted, dollars, dotted, duration, fileSize } from "@untether/chat"
import type { Health } from "@untether/machine"
import { Clock, Effect } from "effect"
import { describeLink } from "./machines.ts"

const describeEngines = ({ sessions, processes }: Omit<Health, "memory">) =>
  `${counted(sessions, "live session")}, ${counted(processes, "process", "processes")}`

const describeHealth = ({ memory, ...engines }: Health) =>
  dotted(`${fileSize(memory.available)} of ${fileSize(memory.total)} free`, describeEngines(engines))

export const health: Command = {
  name: "health",
  description: "Memory, processes and today's cost",
  bare: true,
  onText: Effect.fnUntraced(function* () {
    const runs = (yield* Runs).all()
    const queued = runs.filter(({ state }) => state === "queued").length
    const machines = yield* Machines
    const now = yield* Clock.currentTimeMillis
    const asked = yield* machines.askEach(({ calls }) => calls.Health())
    const { memory, sessions, processes } = asked[0]?.answer ?? (yield* machines.own.calls.Health())
    const others = asked.flatMap(({ machine, answer }) => {
      const link = machines.linkOf(machine)
      if (!link) return []
      const facts = answer ? describeHealth(answer) : link._tag === "Up" && "it did not answer in time"
      return `${machine.name}: ${dotted(describeLink(link, now), facts)}`
    })
    const worker = memory.resident === undefined ? "" : `${fileSize(memory.resident)} for the worker, `
    const today = yield* (yield* History).totalsSince(dayOf(now))
    return [
      `🩺 Up ${duration(yield* (yield* Lifecycle).uptime)}`,
      `Memory: ${fileSize(process.memoryUsage.rss())} for the bridge, ${worker}${fileSize(memory.available)} of ${fileSize(memory.total)} free`,
      `Runs: ${runs.length - queued} under way, ${queued} queued`,
      `Engines: ${describeEngines({ sessions, processes })}`,
      ...others,
      ...(yield* (yield* Extensions).each((hooks) => hooks.summary?.())),
      `Today: ${dollars(today.reduce((sum, { costUsd }) => sum + costUsd, 0))}`,
    ].join("\n")
  }),
}
