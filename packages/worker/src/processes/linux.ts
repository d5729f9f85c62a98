import { readdir, readlink, stat } from "node:fs/promises"
import { uptime } from "node:os"
import { readProc } from "@untether/core"
import type { Endpoint, Inspector, ProcessFacts } from "./facts.ts"

const TICK_MS = 10
const [ESTABLISHED, LISTENING] = ["01", "0A"]

const target = (link: string) => readlink(link).catch(() => "")

const allPids = async () => (await readdir("/proc")).map(Number).filter(Number.isInteger)
const commandOf = async (pid: number) => (await readProc(`/proc/${pid}/cmdline`)).replaceAll("\0", " ").trim()

const statusOf = async (pid: number) => {
  // Counted from the end of the name, which may hold spaces.
  const fields = (await readProc(`/proc/${pid}/stat`)).split(") ").at(-1)?.split(" ") ?? []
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

/** Each goes one process at a time: a busy machine has more processes than we have descriptors. */
export const linux: Inspector = {
  lineages: async (pids) => {
    const found = []
    for (const pid of pids ?? (await allPids())) found.push(await statusOf(pid))
    return found.filter((each) => each !== undefined)
  },
  commands: async () => {
    const found = []
    for (const pid of await allPids()) found.push({ pid, command: await commandOf(pid) })
    return found
  },
  inspect: async (pids) => {
    const ownNetwork = await target("/proc/self/ns/net")
    const networks = new Map<string, Awaited<ReturnType<typeof socketsSeenBy>>>()
    const found: Array<ProcessFacts> = []
    for (const pid of pids) {
      const [descriptors, network, command, cwd, stdin, stdout, stderr] = await Promise.all([
        readdir(`/proc/${pid}/fd`).catch(() => []),
        target(`/proc/${pid}/ns/net`),
        commandOf(pid),
        target(`/proc/${pid}/cwd`),
        endpointAt(`/proc/${pid}/fd/0`),
        endpointAt(`/proc/${pid}/fd/1`),
        endpointAt(`/proc/${pid}/fd/2`),
      ])
      const known = networks.get(network) ?? (await socketsSeenBy(pid))
      const open = await Promise.all(descriptors.map((name) => target(`/proc/${pid}/fd/${name}`)))
      const sockets = open.flatMap((name) => known.get(name) ?? [])
      // Read last, so that nothing is kept of one that ended meanwhile.
      const status = await statusOf(pid)
      if (!status) continue
      networks.set(network, known)
      found.push({
        ...{ ...status, cwd, stdin, stdout, stderr, command },
        startedAt: Date.now() - uptime() * 1000 + status.started * TICK_MS,
        connected: sockets.some(({ state }) => state === ESTABLISHED),
        ports: sockets.flatMap(({ state, port }) => (state === LISTENING ? port : [])),
        isolated: network !== "" && network !== ownNetwork,
      })
    }
    return found
  },
  // This reaches a file that was deleted, or that only a sandbox can see.
  outputPath: ({ pid }, output) => `/proc/${pid}/fd/${output === "stdout" ? 1 : 2}`,
}
