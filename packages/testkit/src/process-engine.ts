import { defineEngine, eventsOf, Level, makeTurns } from "@untether/core"
import { Effect, Schema, Stream } from "effect"

const events = eventsOf("processes")

/** Like an agent's CLI, it keeps a helper on stdio, gives each command a process group, and ends those on SIGTERM. */
const PROGRAM = `
const { spawn } = require("node:child_process")
spawn("cat", { detached: true })
const commands = []
process.on("SIGTERM", () => {
  for (const { pid, exitCode } of commands) if (exitCode === null) try { process.kill(-pid) } catch {}
  process.exit()
})
require("node:readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const [, background, script] = /^(background: )?(.*)/s.exec(JSON.parse(line))
  const command = spawn("sh", ["-c", script], { detached: true, stdio: "ignore" })
  commands.push(command)
  command.on(background ? "spawn" : "exit", () => console.log("done"))
})`

/**
 * An engine with real processes, one for each session. A prompt's first line is a shell command, which the turn waits
 * for unless it starts with `background: `. A change of model needs a new process.
 */
export const processEngine = defineEngine({
  id: "processes",
  title: "processes",
  capabilities: { levels: Level.literals, instructions: true },
  options: Schema.Struct({}),
  make: (_, host) =>
    Effect.succeed({
      open: Effect.fnUntraced(function* ({ cwd, resume, settings }) {
        const sessionId = resume ?? crypto.randomUUID()
        const turns = yield* makeTurns("processes")
        const child = yield* host.spawn({ command: process.execPath, args: ["-e", PROGRAM], cwd })
        yield* Effect.forkScoped(
          Effect.interruptible(Stream.runForEach(child.lines, () => turns.emit([events.done()]))),
        )
        return {
          run: ({ text }) => {
            const [command = ""] = text.split("\n")
            const begun = turns.emit([
              events.started({ sessionId }),
              events.begin("step", { kind: "command", command }),
            ])
            return turns.run(Effect.zipRight(begun, child.send(command)))
          },
          interrupt: turns.emit([events.cancelled()]),
          reusable: ({ model }) => Effect.map(child.running, (running) => running && model === settings.model),
        }
      }),
    }),
})
