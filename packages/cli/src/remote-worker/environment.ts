// A command that ssh runs gets a poor environment. Agents need the one that the user's terminal has on that machine.
import { spawn } from "node:child_process"
import { rm, symlink } from "node:fs/promises"
import { homedir } from "node:os"
import { dirname, join } from "node:path"
import type { WorkerFolder } from "@untether/machine/wire"
import { Effect, Either, Schema } from "effect"
import type { Machine } from "../machine.ts"
import { workerEnvironment } from "../worker/environment.ts"

type Environment = Machine["env"]

const SHELL_WITHIN = "10 seconds"
const OUTPUT_KEPT = 2 ** 21
const MARKER = "untether-environment"
const PRINTED = new RegExp(`^${MARKER} (.*)\\n`, "m")
/** The program and its script are in variables, since this is the only quoting that sh, fish and csh share. */
const PRINT = 'exec "$UNTETHER_PRINT_WITH" -e "$UNTETHER_PRINT"'
const PRINT_SCRIPT = `console.log("\\n${MARKER} " + JSON.stringify(process.env))`
/** What belongs to one login, or to the shell that was asked. */
const PASSING = /^(SSH_(CLIENT|CONNECTION|TTY|USER_AUTH)|XDG_SESSION_ID|PWD|UNTETHER_PRINT(_WITH)?)$/

const decode = Schema.decodeEither(Schema.parseJson(Schema.Record({ key: Schema.String, value: Schema.String })))

const printedBy = (shell: string, args: ReadonlyArray<string>, input: string, env: Environment) =>
  Effect.async<Environment, "nothing">((resume) => {
    const child = spawn(shell, args, { env, cwd: env.HOME, detached: true, stdio: ["pipe", "pipe", "ignore"] })
    const giveUp = () => resume(Effect.fail("nothing"))
    let output = ""
    // Not at the end of the output, which something that a start-up file left running may hold open.
    child.stdout.setEncoding("utf8").on("data", (text: string) => {
      output = (output + text).slice(-OUTPUT_KEPT)
      const printed = PRINTED.exec(output)?.[1]
      if (printed) resume(Effect.mapError(decode(printed), () => "nothing"))
    })
    child.once("error", giveUp).once("close", giveUp)
    child.stdin.on("error", () => {}).end(input)
    return Effect.sync(() => void Either.try(() => child.pid && process.kill(-child.pid, "SIGKILL")))
  }).pipe(Effect.timeout(SHELL_WITHIN))

/** An interactive shell reads the most, nvm included. The second way is for csh, and for a file that starts tmux. */
const loginEnvironment = (own: Environment, node: string): Effect.Effect<Environment> => {
  const { SHELL } = own
  if (!SHELL) return Effect.succeed({})
  const env = { ...own, UNTETHER_PRINT_WITH: node, UNTETHER_PRINT: PRINT_SCRIPT }
  return printedBy(SHELL, ["-l", "-i", "-c", PRINT], "", env).pipe(
    Effect.orElse(() => printedBy(SHELL, ["-l"], `${PRINT}\n`, env)),
    Effect.orElseSucceed(() => ({})),
  )
}

export const workerEnvironmentHere = Effect.fnUntraced(function* (given: Environment, node: string) {
  const own: Environment = { ...given, HOME: homedir() }
  const login = yield* loginEnvironment(own, node)
  // Agents that npm installed are beside Node, and their own installers use ~/.local/bin.
  const folders = [login.PATH, own.PATH, dirname(node), join(homedir(), ".local/bin")]
  const PATH = [...new Set(folders.flatMap((path) => path?.split(":") ?? []))].filter(Boolean).join(":")
  const lasting = Object.entries({ ...own, ...login, PATH }).filter(([name]) => !PASSING.test(name))
  return workerEnvironment(Object.fromEntries(lasting), undefined)
})

/** A forwarded ssh agent has a new socket with each link. The worker outlives links, so it gets a name that stays. */
export const steadyAgentSocket = ({ SSH_AUTH_SOCK: current }: Environment, { path }: WorkerFolder) =>
  Effect.promise(async (): Promise<Environment> => {
    if (!current) return {}
    const steady = join(path, "agent")
    await rm(steady, { force: true })
    await symlink(current, steady)
    return { SSH_AUTH_SOCK: steady }
  })
