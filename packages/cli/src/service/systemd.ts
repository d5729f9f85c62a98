import { join } from "node:path"
import { type Environment, expandPath } from "@untether/config"
import { DRAIN_FOR } from "@untether/machine"
import { Duration, Effect } from "effect"
import { MISCONFIGURED } from "../exit.ts"
import { attempt, insist, type Manager, type Service, WIND_UP_SECONDS } from "./manager.ts"

export const UNIT = "untether.service"

/** `%` starts a specifier in every setting. */
const literal = (text: string) => text.replaceAll("%", "%%")
const quoted = (text: string) => JSON.stringify(literal(text))

const render = ({ command, directory, env, envFile }: Service) => `[Unit]
Description=untether: coding agents from Telegram

[Service]
Type=notify
NotifyAccess=all
ExecStart=${command.map((word) => quoted(word.split("$").join("$$"))).join(" ")}
WorkingDirectory=${literal(directory)}
${Object.entries(env)
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join("\n")}
EnvironmentFile=-${literal(envFile).replace(/[*?[\\]/g, "\\$&")}
Restart=always
# A refused token or a mistake in the config waits for you.
RestartPreventExitStatus=${MISCONFIGURED}
RestartSec=3
# It waits for the network for as long as that takes.
TimeoutStartSec=infinity
# Only the bridge is signalled at first, so that runs can finish.
KillMode=mixed
TimeoutStopSec=${Duration.toSeconds(DRAIN_FOR) + WIND_UP_SECONDS}
OOMPolicy=continue

[Install]
WantedBy=default.target
`

const systemctl = (...args: ReadonlyArray<string>) => insist("systemctl", "--user", ...args)

export const systemd = (env: Environment): Manager => ({
  file: join(expandPath(env.XDG_CONFIG_HOME || "~/.config", "/", env), "systemd/user", UNIT),
  render,
  start: Effect.all([systemctl("daemon-reload"), systemctl("enable", UNIT), systemctl("restart", "--no-block", UNIT)]),
  stop: systemctl("disable", "--now", UNIT),
  running: Effect.map(attempt("systemctl", "--user", "is-active", UNIT), ({ ok }) => ok),
  // Loaded late, since every bridge imports this file and need not load the prompts.
  review: () =>
    Effect.flatMap(
      Effect.promise(() => import("./lingering.ts")),
      ({ offerLingering }) => offerLingering,
    ),
  advice: "Logs: `journalctl --user -u untether -f`.",
})
