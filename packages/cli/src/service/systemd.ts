import { join } from "node:path"
import { type Environment, expandPath } from "@untether/config"
import { Effect } from "effect"
import { attempt, insist, type Manager, type Service, STOP_SECONDS } from "./manager.ts"

export const UNIT = "untether.service"

/** `%` starts a specifier in every setting. */
const literal = (text: string) => text.replaceAll("%", "%%")
const quoted = (text: string) => JSON.stringify(literal(text))

const render = ({ command, directory, env }: Service) => `[Unit]
Description=untether: coding agents from Telegram

[Service]
Type=notify
NotifyAccess=all
ExecStart=${command.map((word) => quoted(word.split("$").join("$$"))).join(" ")}
WorkingDirectory=${literal(directory)}
${Object.entries(env)
  .map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`)
  .join("\n")}
Restart=always
RestartSec=3
# It waits for the network for as long as that takes.
TimeoutStartSec=infinity
# Only the bridge is signalled at first, so that runs can finish.
KillMode=mixed
TimeoutStopSec=${STOP_SECONDS}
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
  advice: "Logs: `journalctl --user -u untether -f`. To keep it running after you log out: `loginctl enable-linger`.",
})
