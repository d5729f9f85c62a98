// Git and `gh` as the user would run them: with their identity, hooks, signing and credentials.
import { spawn } from "node:child_process"
import { engineEnvironment, isInstalled, type Variables } from "@untether/core"
import {
  GIT_STEP_MINUTES,
  type GitOutcome,
  type MachineConfig,
  type WorkspaceError,
  workspaceError,
} from "@untether/machine"
import { Context, Duration, Effect } from "effect"
import { makeRedactor } from "./credentials.ts"

const OUTPUT_KEPT = 2 ** 20
const STOP_GRACE_MS = 2000
/** An ssh master or a gpg-agent that git started may hold the pipes open long after git has gone. */
const PIPE_GRACE_MS = 200

/** What identity, signing and credentials need, besides what engines are given. */
const OWN_VARIABLES =
  /^(GIT_(AUTHOR|COMMITTER)_(NAME|EMAIL)$|GIT_(SSH|SSL_|CONFIG_(NO)?SYSTEM$)|GH_(HOST|CONFIG_DIR|ENTERPRISE_TOKEN)$|GCM_|(GITHUB_ENTERPRISE_TOKEN|EMAIL|GNUPGHOME|PASSWORD_STORE_DIR|DBUS_SESSION_BUS_ADDRESS)$)/

const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_EDITOR: "true",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
  GH_PROMPT_DISABLED: "1",
  GH_NO_UPDATE_NOTIFIER: "1",
  NO_COLOR: "1",
  CLICOLOR_FORCE: "0",
}

/** Ends when the person cancels. A program that is running then is stopped, with its hooks. */
export class Cancelled extends Context.Reference<Cancelled>()("untether/Cancelled", {
  defaultValue: (): Effect.Effect<void> => Effect.never,
}) {}

export interface RunOptions {
  readonly input?: string | Buffer
  readonly env?: Readonly<Record<string, string>>
  readonly limit?: Duration.DurationInput
}

export interface Ran extends Pick<GitOutcome, "output"> {
  readonly result: "done" | "failed" | "timed-out" | "cancelled"
  readonly code?: number | null
  /** As written, for parsing. `output` is for people. */
  readonly stdout: string
}

/** The hooks that run get an allow-list of variables, as engines do, so none of the bridge's own. */
export const makePrograms = (all: Variables, { engines }: MachineConfig) => {
  // `[security]` allows the same variables to every engine.
  const allow = engines[0]?.allow
  const env = { ...engineEnvironment(all, { keeps: (name) => OWN_VARIABLES.test(name) }, allow), ...NO_PROMPTS }
  const redact = makeRedactor(all)

  const program =
    (command: string) =>
    (cwd: string, args: ReadonlyArray<string>, options: RunOptions = {}) =>
      Effect.flatMap(Cancelled, (cancelled) => {
        let [stdout, output] = ["", ""]
        const exit = Effect.async<number | null, WorkspaceError>((resume) => {
          // In a session of its own it has no terminal to prompt on, and its hooks can be stopped with it.
          const child = spawn(command, args, { cwd, env: { ...env, ...options.env }, detached: true })
          const closed = new Promise((done) => child.once("close", done))
          const signal = (name: NodeJS.Signals) =>
            Effect.ignore(Effect.try(() => child.pid && process.kill(-child.pid, name)))
          child.once("error", ({ message }) =>
            resume(
              workspaceError("failed", `\`${command}\` could not be started (${message}). Check that it is installed.`),
            ),
          )
          child.once("exit", () =>
            setTimeout(() => setImmediate(() => [child.stdout.destroy(), child.stderr.destroy()]), PIPE_GRACE_MS),
          )
          child.once("close", (code) => resume(Effect.succeed(code)))
          child.stdout.setEncoding("utf8").on("data", (text: string) => {
            stdout = (stdout + text).slice(-OUTPUT_KEPT)
          })
          for (const pipe of [child.stdout, child.stderr])
            pipe.setEncoding("utf8").on("data", (text: string) => {
              output = (output + text).slice(-OUTPUT_KEPT)
            })
          child.stdin.on("error", () => {}).end(options.input)
          const grace = () => Promise.race([closed, new Promise((done) => setTimeout(done, STOP_GRACE_MS).unref())])
          return Effect.all([signal("SIGTERM"), Effect.promise(grace), signal("SIGKILL")], { discard: true })
        })
        const cutShort = Effect.race(
          Effect.as(cancelled, "cancelled" as const),
          Effect.as(Effect.sleep(options.limit ?? Duration.minutes(GIT_STEP_MINUTES)), "timed-out" as const),
        )
        return Effect.map(
          Effect.raceFirst(cutShort, exit),
          (ended): Ran => ({
            ...(typeof ended === "string"
              ? { result: ended }
              : { result: ended === 0 ? "done" : "failed", code: ended }),
            stdout,
            output: redact(output).trim(),
          }),
        )
      })

  return { git: program("git"), gh: program("gh"), hasGh: () => isInstalled({ binary: "gh" }, all.PATH) }
}
export type Programs = ReturnType<typeof makePrograms>

export const outcomeOf = ({ result, output }: Ran): GitOutcome => ({ result, output })
