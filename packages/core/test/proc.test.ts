import { spawn } from "node:child_process"
import { once } from "node:events"
import { expect, it, onTestFinished } from "vitest"
import { readProc } from "../src/proc.ts"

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
