import { spawn } from "node:child_process"
import { once } from "node:events"
import { setTimeout } from "node:timers/promises"
import { expect, it, onTestFinished } from "vitest"
import { mapProcesses, readProc } from "../src/proc.ts"

it.runIf(process.platform === "linux")(
  "a long file of /proc is read whole, and an ended process has none",
  async () => {
    const value = "é".repeat(20_000)
    const child = spawn("/bin/cat", [], { env: { LONG: value } })
    onTestFinished(() => void child.kill())
    child.stdin.write("ready")
    await once(child.stdout, "data")
    expect(await readProc(`/proc/${child.pid}/environ`)).toBe(`LONG=${value}\0`)
    child.kill()
    await once(child, "exit")
    expect(await readProc(`/proc/${child.pid}/environ`)).toBe("")
  },
)

it("many processes are looked at a few at a time, and what is found keeps their order", async () => {
  const pids = Array.from({ length: 500 }, (_, index) => index + 1)
  let [open, most] = [0, 0]
  const found = await mapProcesses(async (pid) => {
    most = Math.max(most, ++open)
    await setTimeout(pid % 3)
    open--
    return pid % 2 === 0 ? pid : undefined
  }, pids)
  expect(found).toEqual(pids.filter((pid) => pid % 2 === 0))
  expect(most).toBeLessThanOrEqual(32)
})
