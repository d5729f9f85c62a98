import { totalmem } from "node:os"
import { markedProcesses } from "@untether/core"
import { Clock, Effect } from "effect"
import { LiveSessions } from "../engines/live-sessions.ts"
import { ProcessOwner } from "../engines/process-owner.ts"
import { Extensions } from "../extension.ts"
import { Lifecycle } from "../lifecycle/lifecycle.ts"
import { availableMemory } from "../runs/memory.ts"
import { RunQueue } from "../runs/queue.ts"
import { dayOf, History } from "../store/history.ts"
import { counted, dollars, duration, fileSize } from "../text/format.ts"
import type { Command } from "./command.ts"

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
