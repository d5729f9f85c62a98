import { readFileSync } from "node:fs"

/** The most memory that this process has held. On Linux, `maxRSS` starts at its parent's size, so it cannot serve. */
export const peakMemoryMb = () =>
  (process.platform === "linux"
    ? Number(/VmHWM:\s+(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))?.[1])
    : process.resourceUsage().maxRSS) / 1024
