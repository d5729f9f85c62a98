import { execFile } from "node:child_process"
import { problem } from "@untether/bridge"
import { Effect } from "effect"
import { Shell } from "../shell.ts"

/** Runs get 120 s to finish, and their last messages 5 more. */
export const STOP_SECONDS = 150

export interface Service {
  readonly command: ReadonlyArray<string>
  readonly directory: string
  readonly env: Readonly<Record<string, string>>
}

type Step<A> = Effect.Effect<A, { readonly message: string }, Shell>

/** systemd or launchd. */
export interface Manager {
  readonly file: string
  readonly render: (service: Service) => string
  /** Starts it, or starts it afresh, from the file. */
  readonly start: Step<void>
  readonly stop: Step<void>
  readonly running: Step<boolean>
  /** Said once it is installed. */
  readonly advice: string
}

/** Runs a manager's program. A refusal is an answer; a program that is not there is a failure. */
export const attempt = (program: string, ...args: ReadonlyArray<string>) =>
  Effect.flatMap(Shell, ({ env }) =>
    Effect.async<{ readonly ok: boolean; readonly stdout: string; readonly stderr: string }, Error>((resume) => {
      execFile(program, args, { env }, (error, stdout, stderr) =>
        resume(
          error?.code === "ENOENT"
            ? problem(`\`${program}\` is not on PATH. Run \`untether\` under a supervisor of your own.`)
            : Effect.succeed({ ok: !error, stdout, stderr }),
        ),
      )
    }),
  )

export const insist = (program: string, ...args: ReadonlyArray<string>) =>
  Effect.flatMap(attempt(program, ...args), ({ ok, stderr }) =>
    ok ? Effect.void : problem(`\`${[program, ...args].join(" ")}\` failed: ${stderr.trim()}`),
  )
