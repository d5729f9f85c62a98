// An engine that searches the project with `git grep`. Compiled to JavaScript, this file is also a plugin.
import { Effect, Schema, Stream } from "effect"
import type { Plugin } from "untether/bridge"
import { defineEngine, eventsOf, Level, unexpectedExit } from "untether/core"

const events = eventsOf("grep")

export const grep = defineEngine({
  id: "grep",
  title: "git grep",
  binary: "git",
  // It only reads, so it holds every level.
  capabilities: { levels: Level.literals, instructions: true },
  options: Schema.Struct({ most_lines: Schema.optionalWith(Schema.Int, { default: () => 20 }) }),
  make: ({ most_lines }, host) => {
    const search = Effect.fnUntraced(function* (cwd: string, query: string) {
      const child = yield* host.spawn({ command: "git", args: ["grep", "-nF", "-e", query], cwd })
      const found = yield* Stream.runFold(child.lines, [] as Array<string>, (kept, line) =>
        [...kept, line].slice(0, most_lines),
      )
      const ending = yield* child.exit
      if (ending.code !== 0 && ending.code !== 1) return yield* unexpectedExit("git grep", ending)
      return events.done({ answer: found.map((line) => `    ${line}`).join("\n") || "Nothing found." })
    }, Effect.scoped)

    // The contract adds `Started`, closes the open action, and turns a failure into a failed `Completed`.
    const run = (cwd: string, query: string) =>
      Stream.concat(Stream.succeed(events.begin("search", { kind: "search", query })), search(cwd, query))
    return Effect.succeed({ open: ({ cwd }) => Effect.succeed({ run: ({ text }) => run(cwd, text) }) })
  },
})

export default { engines: [grep] } satisfies Plugin
