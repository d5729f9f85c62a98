import { execFile } from "node:child_process"
import { readdir, readFile, readlink } from "node:fs/promises"
import { promisify } from "node:util"
import { markedProcesses } from "@untether/core"
import { Effect } from "effect"

interface Reading {
  readonly cpuMs: number
  readonly connected: boolean
}

const SAMPLE_MS = 3000
/** An idle runtime's timers use a little. */
const IDLE_SHARE = 0.02
const TICK_MS = 10
const ESTABLISHED = "01"

const fromProc = async (pids: ReadonlyArray<number>): Promise<Reading> => {
  const text = (path: string) => readFile(path, "latin1").catch(() => "")
  const table = `${await text("/proc/net/tcp")}${await text("/proc/net/tcp6")}`
    .split("\n")
    .map((row) => row.trim().split(/\s+/))
  const sockets = new Set(table.flatMap((row) => (row[3] === ESTABLISHED ? `socket:[${row[9]}]` : [])))
  let cpuMs = 0
  let connected = false
  for (const pid of pids) {
    // The user and system times, counted from the end of the name, which may hold spaces.
    const times = (await text(`/proc/${pid}/stat`)).split(") ").at(-1)?.split(" ").slice(11, 13) ?? []
    cpuMs += times.reduce((sum, ticks) => sum + Number(ticks) * TICK_MS, 0)
    for (const descriptor of await readdir(`/proc/${pid}/fd`).catch(() => []))
      connected ||= sockets.has(await readlink(`/proc/${pid}/fd/${descriptor}`).catch(() => ""))
  }
  return { cpuMs, connected }
}

const fromTools = async (pids: ReadonlyArray<number>): Promise<Reading> => {
  const output = (program: string, ...args: ReadonlyArray<string>) =>
    promisify(execFile)(program, [...args, "-p", pids.join()]).then(
      ({ stdout }) => stdout.trim(),
      () => "",
    )
  const seconds = (time: string) => time.split(":").reduce((sum, part) => sum * 60 + Number(part), 0)
  const times = (await output("/bin/ps", "-o", "time=")).split(/\s+/)
  const connections = await output("/usr/sbin/lsof", "-t", "-a", "-iTCP", "-sTCP:ESTABLISHED")
  return { cpuMs: times.reduce((sum, time) => sum + seconds(time) * 1000, 0), connected: connections !== "" }
}

/**
 * Whether the marked processes use neither CPU nor network. Engines share processes between sessions, so all of
 * them are looked at: any doubt keeps a run alive.
 */
export const areIdle = Effect.fnUntraced(function* (mark: string) {
  const pids = yield* markedProcesses(mark)
  if (pids.length === 0) return true
  const read = Effect.promise(() => (process.platform === "linux" ? fromProc : fromTools)(pids))
  const before = yield* read
  if (before.connected) return false
  yield* Effect.sleep(SAMPLE_MS)
  const after = yield* read
  return !after.connected && Math.abs(after.cpuMs - before.cpuMs) < SAMPLE_MS * IDLE_SHARE
})
