import { userInfo } from "node:os"
import { type Environment, expandPath } from "@untether/config"
import { isInside, realLocation } from "@untether/core"
import { Duration, Effect, Schedule } from "effect"
import { Shell, warn } from "../shell.ts"
import { attempt, insist, type Manager, type Service, WIND_UP_SECONDS } from "./manager.ts"

const LABEL = "untether"

/** launchd kills an agent this long after it asked it to stop, even if `ExitTimeOut` is more. */
const STOP_SECONDS = 60
export const LAUNCHD_DRAIN = Duration.seconds(STOP_SECONDS - WIND_UP_SECONDS)

/** launchd reads no file of variables, and shows those in the plist to whoever asks. `exec` keeps the pid. */
const WITH_VARIABLES = ["/bin/sh", "-c", 'set -a; [ ! -e "$0" ] || . "$0"; exec "$@"']

/** macOS lets a program into these only with consent, and the terminal's does not pass to a service. */
const PROTECTED = ["Documents", "Desktop", "Downloads", "Library/Mobile Documents", "Library/CloudStorage"]

const warnOfProtected = Effect.fnUntraced(function* (paths: ReadonlyArray<string>) {
  const { env, node } = yield* Shell
  const folded = (path: string) => Effect.map(realLocation(path), (real) => real.toLowerCase())
  const folders = yield* Effect.forEach(PROTECTED, (name) => folded(expandPath(`~/${name}`, "/", env)))
  const blocked = yield* Effect.filter(new Set(paths), (path) =>
    Effect.map(folded(path), (real) => folders.some((folder) => isInside(folder, real))),
  )
  if (blocked.length === 0) return
  yield* warn(
    `macOS may keep a service out of ${blocked.join(", ")} ("Operation not permitted"). Use a folder such as ~/code, or give ${node} Full Disk Access in System Settings, under Privacy & Security.`,
  )
})

const string = (text: string) => `<string>${text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</string>`

const render = ({ command, directory, env, envFile }: Service, log: string) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(LABEL)}
  <key>ProgramArguments</key><array>${[...WITH_VARIABLES, envFile, ...command].map(string).join("")}</array>
  <key>WorkingDirectory</key>${string(directory)}
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(env)
  .map(([name, value]) => `    <key>${name}</key>${string(value)}`)
  .join("\n")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
  <key>ProcessType</key>${string("Interactive")}
  <key>ExitTimeOut</key><integer>${STOP_SECONDS}</integer>
  <key>StandardOutPath</key>${string(log)}
  <key>StandardErrorPath</key>${string(log)}
</dict>
</plist>
`

export const launchd = (env: Environment): Manager => {
  const file = expandPath(`~/Library/LaunchAgents/${LABEL}.plist`, "/", env)
  const log = expandPath("~/Library/Logs/untether.log", "/", env)
  const domain = `gui/${userInfo().uid}`
  const state = attempt("launchctl", "print", `${domain}/${LABEL}`)
  // `bootout` may return while the bridge is still draining, and `bootstrap` fails until it has gone.
  const gone = Effect.repeat(state, {
    while: ({ ok }) => ok,
    schedule: Schedule.upTo(Schedule.spaced("500 millis"), `${STOP_SECONDS + 5} seconds`),
  })
  const stop = Effect.zipRight(attempt("launchctl", "bootout", `${domain}/${LABEL}`), gone)
  return {
    file,
    render: (service) => render(service, log),
    start: Effect.zipRight(stop, insist("launchctl", "bootstrap", domain, file)),
    stop,
    running: Effect.map(state, ({ stdout }) => /\bstate = running/.test(stdout)),
    review: warnOfProtected,
    advice: `Logs: \`tail -f ${log}\`.`,
  }
}
