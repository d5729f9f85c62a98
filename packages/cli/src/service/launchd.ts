import { userInfo } from "node:os"
import { type Environment, expandPath } from "@untether/config"
import { Effect, Schedule } from "effect"
import { attempt, insist, type Manager, type Service, STOP_SECONDS } from "./manager.ts"

const LABEL = "untether"

const string = (text: string) => `<string>${text.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</string>`

const render = ({ command, directory, env }: Service, log: string) => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(LABEL)}
  <key>ProgramArguments</key><array>${command.map(string).join("")}</array>
  <key>WorkingDirectory</key>${string(directory)}
  <key>EnvironmentVariables</key>
  <dict>
${Object.entries(env)
  .map(([name, value]) => `    <key>${name}</key>${string(value)}`)
  .join("\n")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><true/>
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
    advice: `Logs: \`tail -f ${log}\`.`,
  }
}
