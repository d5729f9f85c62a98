import { execFile } from "node:child_process"
import type { Terminal } from "@effect/platform/Terminal"
import { problem } from "@untether/bridge"
import { Effect } from "effect"
import { Shell } from "../shell.ts"

/** What a stop takes after runs have had their time: to cancel the rest, send the last messages and end the worker. */
export const WIND_UP_SECONDS = 30

export interface Service {
  readonly command: ReadonlyArray<string>
  readonly directory: string
  readonly env: Readonly<Record<string, string>>
  /** The private file of further variables. */
  readonly envFile: string
}

type Step<A, R = never> = Effect.Effect<A, { readonly message: string }, Shell | R>

/** systemd or launchd. */
export interface Manager {
  readonly file: string
  readonly render: (service: Service) => string
  /** Starts it, or starts it afresh, from the file. */
  readonly start: Step<void>
  readonly stop: Step<void>
  readonly running: Step<boolean>
  /** Mends, or warns of, what would hinder a service that uses these paths. */
  readonly review: (paths: ReadonlyArray<string>) => Step<void, Terminal>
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
