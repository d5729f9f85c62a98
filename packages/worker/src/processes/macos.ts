import { execFile } from "node:child_process"
import { PS_COLUMNS, PS_OPTIONS, readPs } from "@untether/core"
import type { Endpoint, Inspector } from "./facts.ts"

export type RunTool = (program: "/bin/ps" | "/usr/sbin/lsof", args: ReadonlyArray<string>) => Promise<string>

/** Each exits with 1 when one of the processes has gone, and still lists the rest. */
const runTool: RunTool = (program, args) =>
  new Promise((done) => execFile(program, args, PS_OPTIONS, (_, stdout) => done(stdout)))

const readRows = (listing: string) => readPs(listing).map((row) => ({ ...row, started: row.startedAt }))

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
    readRows(await run("/bin/ps", ["-ww", "-o", PS_COLUMNS, ...(pids ? ["-p", pids.join()] : ["-A"])]))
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
