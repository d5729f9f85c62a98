// Loaded into the bridge with `--import`, which its worker inherits. It tells the process's vital signs to
// whoever connects, and is otherwise still.
import { readdirSync } from "node:fs"
import { createServer } from "node:net"
import { homedir } from "node:os"
import { join } from "node:path"
import { peakMemoryMb } from "./peak.ts"

const vitals = () => {
  const { userCPUTime, systemCPUTime, voluntaryContextSwitches } = process.resourceUsage()
  return {
    cpuMs: (userCPUTime + systemCPUTime) / 1000,
    wakeUps: voluntaryContextSwitches,
    peakMb: peakMemoryMb(),
    rssMb: process.memoryUsage.rss() / 2 ** 20,
    heapMb: process.memoryUsage().heapUsed / 2 ** 20,
    descriptors: readdirSync("/dev/fd").length,
  }
}

createServer((socket) =>
  socket.once("data", (request) => {
    if (request.toString() === "collect") globalThis.gc?.()
    socket.end(JSON.stringify(vitals()))
  }),
)
  .listen(join(homedir(), `${process.pid}.sock`))
  .unref()
