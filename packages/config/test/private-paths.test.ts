import { expect, it } from "@effect/vitest"
import { passesUnasked } from "@untether/core"
import { Effect } from "effect"
import { privatePaths } from "../src/private-paths.ts"

it.effect.each([
  { name: "bot.toml", passes: false },
  { name: "bot.db-wal", passes: false },
  { name: "bot-outgoing/report.pdf", passes: false },
  { name: "bot-webhooks/1", passes: false },
  { name: "local-state/bot.db", passes: false },
  { name: "matrix-state/bot.db", passes: false },
  { name: "terraform-state/main", passes: true },
  { name: "notes.md", passes: true },
])("with the config directly in the home folder, a read of $name passes: $passes", ({ name, passes }) =>
  Effect.gen(function* () {
    const guarded = privatePaths("/me/bot.toml", { HOME: "/me" }, "/me/matrix-state")
    const path = `/me/${name}`
    const read = { kind: "approval", tool: "Read", access: "read", subject: path, paths: [path] } as const
    expect(yield* passesUnasked(read, { level: "full", cwd: "/me/app", guarded })).toBe(passes)
  }),
)
