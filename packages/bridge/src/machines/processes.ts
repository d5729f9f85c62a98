import { execFile } from "node:child_process"
import { readdir, readFile, readlink } from "node:fs/promises"
import { uptime } from "node:os"
import { Effect } from "effect"

export interface ProcessFacts {
  readonly pid: number
  readonly parent: number
  readonly ageMs: number
  readonly cpuMs: number
  readonly cwd: string
  /** It has a TCP connection open. */
  readonly connected: boolean
}

const TICK_MS = 10
const ESTABLISHED = "01"

const text = (path: string) => readFile(path, "latin1").catch(() => "")
const target = (link: string) => readlink(link).catch(() => "")

const fromProc = async (pids: ReadonlyArray<number>) => {
  const table = `${await text("/proc/net/tcp")}${await text("/proc/net/tcp6")}`
    .split("\n")
    .map((row) => row.trim().split(/\s+/))
  const sockets = new Set(table.flatMap((row) => (row[3] === ESTABLISHED ? `socket:[${row[9]}]` : [])))
  const found: Array<ProcessFacts> = []
  for (const pid of pids) {
    // Counted from the end of the name, which may hold spaces.
    const stat = (await text(`/proc/${pid}/stat`)).split(") ").at(-1)?.split(" ").map(Number) ?? []
    const { 1: parent, 11: user = 0, 12: system = 0, 19: started = 0 } = stat
    const descriptors = await readdir(`/proc/${pid}/fd`).catch(() => [])
    const open = await Promise.all(descriptors.map((name) => target(`/proc/${pid}/fd/${name}`)))
    const times = { ageMs: uptime() * 1000 - started * TICK_MS, cpuMs: (user + system) * TICK_MS }
    if (parent !== undefined)
      found.push({
        pid,
        parent,
        ...times,
        cwd: await target(`/proc/${pid}/cwd`),
        connected: open.some((each) => sockets.has(each)),
      })
  }
  return found
}

/** `[[days-]hours:]minutes:seconds`. */
const milliseconds = (time = "") =>
  time
    .split(/[-:]/)
    .reverse()
    .reduce((sum, part, place) => sum + Number(part) * ([1, 60, 3600, 86_400][place] ?? 0) * 1000, 0)

/** From `ps -o pid=,ppid=,etime=,time=`, `lsof -Fn -d cwd` and `lsof -t` for connections. */
export const fromListings = (ps: string, directories: string, connected: string): ReadonlyArray<ProcessFacts> => {
  const cwds = new Map(Array.from(directories.matchAll(/^p(\d+)\n(?:f.*\n)?n(.*)$/gm), ([, pid, cwd]) => [pid, cwd]))
  return Array.from(ps.matchAll(/^ *(\d+) +(\d+) +(\S+) +(\S+)/gm), ([, pid = "", parent, age, cpu]) => ({
    pid: Number(pid),
    parent: Number(parent),
    ageMs: milliseconds(age),
    cpuMs: milliseconds(cpu),
    cwd: cwds.get(pid) ?? "",
    connected: connected.split("\n").includes(pid),
  }))
}

const fromTools = async (pids: ReadonlyArray<number>) => {
  // Each exits with 1 when one of the processes has gone, and still lists the rest.
  const output = (program: string, ...args: ReadonlyArray<string>) =>
    new Promise<string>((done) => execFile(program, [...args, "-p", pids.join()], (_, stdout) => done(stdout)))
  return fromListings(
    await output("/bin/ps", "-o", "pid=,ppid=,etime=,time="),
    await output("/usr/sbin/lsof", "-a", "-Fn", "-d", "cwd"),
    await output("/usr/sbin/lsof", "-a", "-t", "-iTCP", "-sTCP:ESTABLISHED"),
  )
}

/** Those that have ended meanwhile are left out. */
export const inspectProcesses = (pids: ReadonlyArray<number>): Effect.Effect<ReadonlyArray<ProcessFacts>> =>
  pids.length === 0
    ? Effect.succeed([])
    : Effect.promise(() => (process.platform === "linux" ? fromProc : fromTools)(pids))
