import { readFileSync } from "node:fs"
import { readdir, readlink, stat } from "node:fs/promises"
import { uptime } from "node:os"
import { mapProcesses, readProc } from "@untether/core"
import { Either } from "effect"
import type { Endpoint, Inspector, ProcessFacts } from "./facts.ts"

const TICK_MS = 10
const [ESTABLISHED, LISTENING] = ["01", "0A"]

const target = (link: string) => readlink(link).catch(() => "")

const commandOf = async (pid: number) => (await readProc(`/proc/${pid}/cmdline`)).replaceAll("\0", " ").trim()

/** Unlike a command line, this never waits for the process's memory, so it is read in one go. */
const statLineOf = (pid: number) =>
  Either.getOrElse(
    Either.try(() => readFileSync(`/proc/${pid}/stat`, "utf8")),
    () => "",
  )

const statusOf = async (pid: number) => {
  // Counted from the end of the name, which may hold spaces.
  const fields = statLineOf(pid).split(") ").at(-1)?.split(" ", 20) ?? []
  const { 1: parent, 2: group = 0, 11: user = 0, 12: system = 0, 19: started = 0 } = fields.map(Number)
  if (parent === undefined || fields[0] === "Z") return undefined
  return { pid, started, parent, group, cpuMs: (user + system) * TICK_MS }
}

/** The TCP sockets of the network that this process is in, by the name that a descriptor's link has. */
const socketsSeenBy = async (pid: number) => {
  const rows = `${await readProc(`/proc/${pid}/net/tcp`)}${await readProc(`/proc/${pid}/net/tcp6`)}`.split("\n")
  return new Map<string, { state: string | undefined; port: number }>(
    rows.map((row) => {
      const { 1: address = "", 3: state, 9: inode } = row.trim().split(/\s+/)
      return [`socket:[${inode}]`, { state, port: Number.parseInt(address.split(":")[1] ?? "", 16) }] as const
    }),
  )
}

const endpointAt = async (link: string): Promise<Endpoint> => {
  const [name, file] = await Promise.all([target(link), stat(link).catch(() => undefined)])
  if (file?.isFIFO() || file?.isSocket()) return { kind: "channel", name }
  return { kind: file?.isFile() ? "file" : name.startsWith("/dev/pts/") ? "terminal" : "none", name }
}

const inspect = async (pids: ReadonlyArray<number>) => {
  const ownNetwork = await target("/proc/self/ns/net")
  /** Read only if some process has a socket, since the kernel takes milliseconds to list them. */
  let ownSockets: ReturnType<typeof socketsSeenBy> | undefined
  return mapProcesses(async (pid): Promise<ProcessFacts | undefined> => {
    const [descriptors, network, command, cwd, stdin, stdout, stderr] = await Promise.all([
      readdir(`/proc/${pid}/fd`).catch(() => []),
      target(`/proc/${pid}/ns/net`),
      commandOf(pid),
      target(`/proc/${pid}/cwd`),
      endpointAt(`/proc/${pid}/fd/0`),
      endpointAt(`/proc/${pid}/fd/1`),
      endpointAt(`/proc/${pid}/fd/2`),
    ])
    const isolated = network !== "" && network !== ownNetwork
    const open = await Promise.all(descriptors.map((name) => target(`/proc/${pid}/fd/${name}`)))
    const hasSockets = open.some((name) => name.startsWith("socket:"))
    if (hasSockets && !isolated) ownSockets ??= socketsSeenBy(process.pid)
    const known = hasSockets ? await (isolated ? socketsSeenBy(pid) : ownSockets) : undefined
    const sockets = open.flatMap((name) => known?.get(name) ?? [])
    // Read last, so that nothing is kept of one that ended meanwhile.
    const status = await statusOf(pid)
    return (
      status && {
        ...{ ...status, cwd, stdin, stdout, stderr, command, isolated },
        startedAt: Date.now() - uptime() * 1000 + status.started * TICK_MS,
        connected: sockets.some(({ state }) => state === ESTABLISHED),
        ports: sockets.flatMap(({ state, port }) => (state === LISTENING ? port : [])),
      }
    )
  }, pids)
}

export const linux: Inspector = {
  lineages: (pids) => mapProcesses(statusOf, pids),
  commands: () => mapProcesses(async (pid) => ({ pid, command: await commandOf(pid) })),
  inspect,
  // This reaches a file that was deleted, or that only a sandbox can see.
  outputPath: ({ pid }, output) => `/proc/${pid}/fd/${output === "stdout" ? 1 : 2}`,
}
