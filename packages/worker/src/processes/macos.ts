import { execFile } from "node:child_process"
import type { Endpoint, Inspector } from "./facts.ts"

export type RunTool = (program: "/bin/ps" | "/usr/sbin/lsof", args: ReadonlyArray<string>) => Promise<string>

/** Each exits with 1 when one of the processes has gone, and still lists the rest. */
const runTool: RunTool = (program, args) =>
  new Promise((done) =>
    execFile(program, args, { env: { LC_ALL: "C", TZ: "UTC" }, maxBuffer: 2 ** 28 }, (_, stdout) => done(stdout)),
  )

const COLUMNS = "pid=,ppid=,pgid=,state=,time=,lstart=,command="
const ROW = /^ *(\d+) +(\d+) +(\d+) +[^Z\s]\S* +(\S+) +((?:\S+ +){4}\d{4}) *(.*)$/gm

/** `[[days-]hours:]minutes:seconds`. */
const milliseconds = (time = "") =>
  time
    .split(/[-:]/)
    .reverse()
    .reduce((sum, part, place) => sum + Number(part) * ([1, 60, 3600, 86_400][place] ?? 0) * 1000, 0)

const readRows = (listing: string) =>
  Array.from(listing.matchAll(ROW), ([, pid, parent, group, cpu, start, command = ""]) => ({
    pid: Number(pid),
    started: Date.parse(`${start} UTC`),
    startedAt: Date.parse(`${start} UTC`),
    parent: Number(parent),
    group: Number(group),
    cpuMs: milliseconds(cpu),
    command,
  }))

/** `lsof -F` gives a line for each field, which starts with its letter. `p` begins a process, and `f` a file. */
const readOpenFiles = (listing: string) =>
  new Map(
    listing.split(/^p/m).map((process) => {
      const [pid = "", ...files] = process.split(/^f/m)
      const fields = files.map((file) => {
        const field = (letters: string) => new RegExp(`\n${letters}(.*)`).exec(file)?.[1] ?? ""
        const [descriptor] = file.split("\n")
        return { descriptor, type: field("t"), device: field("d"), name: field("n"), state: field("TST=") }
      })
      return [Number.parseInt(pid, 10), fields] as const
    }),
  )

const endpointOf = ({ type = "", device = "", name = "" } = {}): Endpoint => {
  // A pipe has an address for each end, and its name is the other end's.
  if (type === "PIPE") return { kind: "channel", name: [device, name.replace("->", "")].sort().join() }
  if (type === "FIFO" || type === "unix") return { kind: "channel", name: device || name }
  return { kind: type === "REG" ? "file" : name.startsWith("/dev/tty") ? "terminal" : "none", name }
}

export const macos = (run: RunTool = runTool): Inspector => {
  const rows = async (pids?: ReadonlyArray<number>) =>
    readRows(await run("/bin/ps", ["-ww", "-o", COLUMNS, ...(pids ? ["-p", pids.join()] : ["-A"])]))
  return {
    lineages: rows,
    commands: () => rows(),
    inspect: async (pids) => {
      const open = readOpenFiles(await run("/usr/sbin/lsof", ["-nP", "-FftdnT", "-p", pids.join()]))
      return (await rows(pids)).map((row) => {
        const files = open.get(row.pid) ?? []
        const at = (wanted: string) => files.find(({ descriptor }) => descriptor === wanted)
        return {
          ...{ ...row, stdin: endpointOf(at("0")), stdout: endpointOf(at("1")), stderr: endpointOf(at("2")) },
          cwd: at("cwd")?.name ?? "",
          connected: files.some(({ state }) => state === "ESTABLISHED"),
          ports: files.flatMap(({ state, name }) => (state === "LISTEN" ? Number(name.split(":").at(-1)) : [])),
          isolated: false,
        }
      })
    },
    outputPath: (process, output) => process[output].name,
  }
}
