import { totalmem } from "node:os"
import {
  availableMemory,
  type Command,
  dayOf,
  Extensions,
  History,
  Lifecycle,
  LiveSessions,
  ProcessOwner,
  RunQueue,
} from "@untether/bridge/api"
import { counted, dollars, duration, fileSize } from "@untether/chat"
import { markedProcesses } from "@untether/core"
import { Clock, Effect } from "effect"

export const health: Command = {
  name: "health",
  description: "Memory, processes and today's cost",
  onText: Effect.fnUntraced(function* () {
    const runs = (yield* RunQueue).all()
    const queued = runs.filter(({ state }) => state === "queued").length
    const processes = yield* markedProcesses((yield* ProcessOwner).mark)
    const today = yield* (yield* History).totalsSince(dayOf(yield* Clock.currentTimeMillis))
    return [
      `🩺 Up ${duration(yield* (yield* Lifecycle).uptime)}`,
      `Memory: ${fileSize(process.memoryUsage.rss())} for the bridge, ${fileSize(yield* availableMemory)} of ${fileSize(totalmem())} free`,
      `Runs: ${runs.length - queued} under way, ${queued} queued`,
      `Engines: ${counted(yield* (yield* LiveSessions).size, "live session")}, ${counted(processes.length, "process", "processes")}`,
      ...(yield* (yield* Extensions).each((hooks) => hooks.summary?.())),
      `Today: ${dollars(today.reduce((sum, { costUsd }) => sum + costUsd, 0))}`,
    ].join("\n")
  }),
}
