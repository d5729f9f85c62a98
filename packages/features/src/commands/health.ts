import { type Command, dayOf, Extensions, History, Lifecycle, Machine, Runs } from "@untether/bridge/api"
import { counted, dollars, duration, fileSize } from "@untether/chat"
import { Clock, Effect } from "effect"

export const health: Command = {
  name: "health",
  description: "Memory, processes and today's cost",
  onText: Effect.fnUntraced(function* () {
    const runs = (yield* Runs).all()
    const queued = runs.filter(({ state }) => state === "queued").length
    const { memory, sessions, processes } = yield* (yield* Machine).Health()
    const worker = memory.resident === undefined ? "" : `${fileSize(memory.resident)} for the worker, `
    const today = yield* (yield* History).totalsSince(dayOf(yield* Clock.currentTimeMillis))
    return [
      `🩺 Up ${duration(yield* (yield* Lifecycle).uptime)}`,
      `Memory: ${fileSize(process.memoryUsage.rss())} for the bridge, ${worker}${fileSize(memory.available)} of ${fileSize(memory.total)} free`,
      `Runs: ${runs.length - queued} under way, ${queued} queued`,
      `Engines: ${counted(sessions, "live session")}, ${counted(processes, "process", "processes")}`,
      ...(yield* (yield* Extensions).each((hooks) => hooks.summary?.())),
      `Today: ${dollars(today.reduce((sum, { costUsd }) => sum + costUsd, 0))}`,
    ].join("\n")
  }),
}
