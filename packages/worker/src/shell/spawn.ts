import { execFile, spawn } from "node:child_process"
import { once } from "node:events"
import { closeSync, constants, existsSync, openSync, rmSync } from "node:fs"
import { Socket } from "node:net"
import { promisify } from "node:util"
import { followGroup, MARK } from "@untether/core"

/** Nobody is there to page, edit or type a password. */
const UNATTENDED = {
  TERM: "dumb",
  PAGER: "cat",
  GIT_PAGER: "cat",
  GIT_EDITOR: "true",
  GIT_TERMINAL_PROMPT: "0",
  PYTHONUNBUFFERED: "1",
}

export interface ShellLaunch {
  readonly command: string
  readonly cwd: string
  readonly env: Readonly<Record<string, string>>
  readonly mark: string
  /** A free name in a private folder. */
  readonly pipePath: string
}

/** Node's own "pipes" are sockets, on which `echo > /dev/stderr` fails. So this makes a real one. */
const makePipe = async (path: string) => {
  await promisify(execFile)("mkfifo", ["-m", "600", path])
  const fd = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)
  const writeEnd = openSync(path, constants.O_WRONLY)
  rmSync(path)
  return { output: new Socket({ fd, readable: true, writable: false }), writeEnd }
}

/** Starts a command with no input and no terminal. Its two outputs share one pipe, so they keep their order. */
export const spawnShell = async ({ command, cwd, env, mark, pipePath }: ShellLaunch) => {
  const { output, writeEnd } = await makePipe(pipePath)
  try {
    const child = spawn(existsSync("/bin/bash") ? "/bin/bash" : "/bin/sh", ["-c", "--", command], {
      cwd,
      env: { ...env, ...UNATTENDED, PWD: cwd, [MARK]: mark },
      stdio: ["ignore", writeEnd, writeEnd],
      detached: true,
    })
    followGroup(child, mark)
    const exited = new Promise<{ code: number | null; signal: string | null }>((done) =>
      child.once("exit", (code, signal) => done({ code, signal })),
    )
    await once(child, "spawn")
    return { child, output, exited }
  } catch (error) {
    output.destroy()
    throw error
  } finally {
    closeSync(writeEnd)
  }
}
