import { expect, it } from "@effect/vitest"
import { makePsMarks } from "../src/ps-marks.ts"

interface Row {
  readonly pid: number
  readonly parent?: number
  readonly group?: number
  readonly state?: string
  readonly command: string
  readonly mark?: string
  /** The second of the minute at which it started. */
  readonly second?: number
}

/** A stand-in for macOS's `ps`, which prints no environment for a system program. */
const mac = (first: ReadonlyArray<Row>) => {
  const machine = { rows: first, second: 10 }
  const ps = async ([flags = ""]: ReadonlyArray<string>) =>
    machine.rows
      .map(({ pid, parent = 1, group = pid, state = "S", command, mark, second = 10 }) => {
        const shows = flags.endsWith("E") && !command.startsWith("/bin/")
        const environment = shows ? `${mark ? ` MARK=${mark}` : ""} HOME=/Users/me` : ""
        return `  ${pid}  ${parent}  ${group} ${state}   0:00.01 Sat Jan  2 08:00:${second} 2027     ${command}${environment}\n`
      })
      .join("")
  const marks = makePsMarks("MARK", ps, () => Date.UTC(2027, 0, 2, 8, 0, machine.second, 500))
  const find = async (prefix: string) => Object.fromEntries(await marks.find(prefix))
  return { machine, find, noteGroup: marks.noteGroup }
}

const ENGINE = { pid: 20, command: "node engine", mark: "a/1" }

it("a system program has the mark of its parent or its group, and no bystander has", async () => {
  const { find } = mac([
    { pid: 5, parent: 30, group: 30, command: "/bin/sleep 100" },
    ENGINE,
    { pid: 30, parent: 20, command: "/bin/zsh -c work" },
    { pid: 31, group: 30, command: "/bin/cat left-behind" },
    { pid: 32, parent: 20, state: "Z", command: "<defunct>" },
    { pid: 33, parent: 20, command: "node another-bridge", mark: "b/1" },
    { pid: 40, command: "/bin/zsh -l" },
    { pid: 41, parent: 40, command: "grep MARK=a/1" },
  ])
  expect(await find("a/")).toEqual({ 5: "a/1", 20: "a/1", 30: "a/1", 31: "a/1" })
  expect(await find("b/")).toEqual({ 33: "b/1" })
})

it("a group is still found once its engine has exited, but not once its id has gone to another", async () => {
  const { machine, find } = mac([ENGINE, { pid: 30, parent: 20, command: "/bin/zsh -c work" }])
  await find("other")
  machine.second = 20
  machine.rows = [
    { pid: 30, command: "/bin/zsh -c work" },
    { pid: 31, group: 30, command: "/bin/sleep 100", second: 15 },
    { pid: 20, command: "/bin/zsh -l", second: 15 },
  ]
  expect(await find("a/")).toEqual({ 30: "a/1", 31: "a/1" })
  machine.second = 30
  machine.rows = [{ pid: 30, command: "/bin/zsh -l", second: 25 }]
  expect(await find("a/")).toEqual({})
})

it("what a shell of ours leaves behind is found, though no mark was ever shown", async () => {
  const { machine, find, noteGroup } = mac([{ pid: 51, group: 50, command: "/bin/sleep 100" }])
  noteGroup(50, "a/sh")
  machine.second = 20
  expect(await find("a/")).toEqual({ 51: "a/sh" })
})

it("a mark does not spread through our own group", async () => {
  const { find } = mac([
    { pid: process.pid, group: 7, command: "node untether" },
    { pid: process.pid + 1, group: 7, command: "node tool", mark: "a/1" },
    { pid: process.pid + 2, group: 7, command: "/bin/cat" },
  ])
  expect(await find("a/")).toEqual({ [process.pid + 1]: "a/1" })
})
