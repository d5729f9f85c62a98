import { execFile, spawn } from "node:child_process"
import { once } from "node:events"
import { mkdir, mkdtemp, realpath, rm, writeFile } from "node:fs/promises"
import { tmpdir } from "node:os"
import { delimiter, dirname, join, resolve } from "node:path"
import { promisify } from "node:util"
import { Clock, type Duration, Effect, Schedule } from "effect"
import { serveModel } from "../model/index.ts"
import { makeFakeTelegram, OWNER, serveFakeTelegram, TOKEN } from "../telegram/index.ts"
import { type Agent, folderOf } from "./agents.ts"
import { personIn } from "./person.ts"
import { familyOf, killAll, type Process } from "./processes.ts"
import { StageError, withPatience } from "./waiting.ts"

/** The built script under test. It runs on the Node that runs this. */
export const BRIDGE = resolve(process.env.UNTETHER_BIN ?? "dist/bin/untether.js")

const LOG_KEPT = 4000

export interface StageOptions {
  readonly agent: Agent
  readonly permissions?: "ask" | "full"
  /** How many people beside the owner have a private chat with the bot. */
  readonly guests?: number
  /** Another build than `BRIDGE`. */
  readonly script?: string
  /** For the bridge's Node. */
  readonly nodeArguments?: ReadonlyArray<string>
  /** The longest that any one wait may take. */
  readonly patience?: Duration.DurationInput
}

interface Place {
  readonly cwd: string
  readonly env: Readonly<Record<string, string>>
}

/** Runs a program with its input closed, and gives its output. */
export const runToEnd = (command: string, args: ReadonlyArray<string>, { cwd, env }: Place) =>
  Effect.tryPromise({
    try: async (signal) => {
      const running = promisify(execFile)(command, args, { cwd, env, signal, timeout: 120_000, maxBuffer: 2 ** 26 })
      running.child.stdin?.end()
      return (await running).stdout
    },
    catch: (error) => new StageError({ message: String(error) }),
  })

const temporaryFolder = Effect.acquireRelease(
  Effect.promise(async () => realpath(await mkdtemp(join(tmpdir(), "untether-stage-")))),
  (folder) => Effect.promise(() => rm(folder, { recursive: true, force: true, maxRetries: 5 })),
)

const writeFiles = (folder: string, files: Readonly<Record<string, string>>) =>
  Effect.promise(async () => {
    for (const [name, content] of Object.entries(files)) {
      await mkdir(dirname(join(folder, name)), { recursive: true })
      await writeFile(join(folder, name), content, { mode: name.startsWith("bin/") ? 0o700 : 0o600 })
    }
  })

const FIRST_COMMIT =
  "git init -qb main && git add . && git -c user.name=test -c user.email=test@example.com commit -qm start"

/**
 * A throwaway world for the built bridge: a home, a git project, a fake Telegram and the scripted model. Of the
 * caller's environment only PATH gets in, so no real key, login or session does. It all ends with the scope.
 */
export const makeStage = Effect.fnUntraced(function* (options: StageOptions) {
  const { agent, permissions = "full", guests = 0, nodeArguments = [], patience = "45 seconds" } = options
  const root = yield* temporaryFolder
  const [home, project] = [join(root, "home"), join(root, "app")]
  const telegram = yield* makeFakeTelegram()
  const telegramUrl = yield* serveFakeTelegram(telegram)
  const model = yield* serveModel
  const ids = Array.from({ length: guests }, (_, index) => OWNER.id + 1 + index)

  // The agent's own folder comes early, because the Node that it was installed with is there.
  const PATH = [join(home, "bin"), folderOf(agent), process.env.PATH].filter(Boolean).join(delimiter)
  const env = { HOME: home, PATH, LANG: "C.UTF-8", ...agent.env(model.url, home) }
  const place = { cwd: project, env: { ...env, PWD: project } }
  const config = `default_engine = "${agent.id}"
default_project = "app"
watch_config = true
projects.app.path = ${JSON.stringify(project)}
security.env_extra_allow = ${JSON.stringify(Object.keys(env))}

[transports.telegram]
bot_token = "${TOKEN}"
api_base_url = "${telegramUrl}"
chat_id = ${OWNER.id}
allowed_user_ids = ${JSON.stringify([OWNER.id, ...ids])}
session_mode = "chat"
show_resume_line = false

[${agent.id}]
permissions = "${permissions}"
${agent.table ?? ""}
`
  yield* writeFiles(home, { ...agent.files(model.url), ".untether/untether.toml": config })
  yield* writeFiles(project, { "README.md": "# app\n" })
  yield* runToEnd("sh", ["-c", FIRST_COMMIT], place)

  let log = ""
  const patiently = withPatience(patience, () => {
    const said = telegram.calls.flatMap(({ params }) => params.text ?? []).slice(-5)
    return `The bot last wrote:\n${said.join("\n---\n").slice(-LOG_KEPT)}\nThe bridge's log ends:\n${log}`
  })

  /** Starts the bridge, and waits for its first long poll. */
  const start = Effect.gen(function* () {
    const [spawnedAt, earlier] = [yield* Clock.currentTimeMillis, telegram.calls.length]
    // Noted before a stop, after which what the bridge started can no longer be traced to it.
    const known: Array<Process> = []
    const child = yield* Effect.acquireRelease(
      Effect.sync(() =>
        spawn(process.execPath, [...nodeArguments, options.script ?? BRIDGE], { ...place, stdio: "pipe" }),
      ),
      // Frozen first, so that it starts nothing between the listing and the kill.
      (child) =>
        Effect.flatMap(familyOf(child.kill("SIGSTOP") ? child.pid : undefined), (living) =>
          killAll([...living, ...known]),
        ),
    )
    for (const output of [child.stdout, child.stderr])
      output.on("data", (chunk) => {
        log = (log + chunk).slice(-LOG_KEPT)
      })
    const exit = once(child, "exit")
    const exited = Effect.promise(() => exit)
    const family = familyOf(child.pid)

    const polling = telegram.until(() =>
      telegram.calls.slice(earlier).find(({ method, params }) => method === "getUpdates" && Number(params.timeout) > 0),
    )
    const poll = yield* Effect.raceFirst(
      patiently("the bridge to poll", polling),
      Effect.flatMap(exited, () => new StageError({ message: `The bridge exited as it started:\n${log}` })),
    )
    const stop = Effect.fnUntraced(function* (signal: NodeJS.Signals = "SIGTERM") {
      known.push(...(yield* family))
      child.kill(signal)
      yield* patiently("the bridge to exit", exited)
    })
    return { pid: child.pid, readyMs: poll.at - spawnedAt, family, stop }
  })

  return {
    ...{ home, project, place, telegram, model, start },
    owner: personIn(telegram, OWNER.id, patiently),
    guests: ids.map((id) => personIn(telegram, id, patiently)),
    /** Looks again and again until there is something to find. */
    poll: <A>(what: string, look: Effect.Effect<A | undefined | false>) =>
      patiently(
        what,
        look.pipe(
          Effect.filterOrFail((found): found is A => found !== undefined && found !== false),
          Effect.retry(Schedule.spaced("100 millis")),
          Effect.orDie,
        ),
      ),
  }
})
export type Stage = Effect.Effect.Success<ReturnType<typeof makeStage>>
