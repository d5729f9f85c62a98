import { mkdirSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { type Approval, type Bounds, passesUnasked } from "../src/index.ts"
import { approval, scratch } from "./helpers.ts"

const on = (access: Approval["access"], ...paths: Array<string>): Approval => ({ ...approval, access, paths })
const command = (subject: string): Approval => ({ ...approval, subject })
const bounds: Bounds = { level: "edits", cwd: "/me/app", guarded: ["/me/.untether"] }
const full = { level: "full" } as const

it.effect.each<{ name: string; request: Approval; given?: Partial<Bounds>; passes: boolean }>([
  { name: "a read at plan", request: on("read", "/elsewhere"), given: { level: "plan" }, passes: true },
  { name: "an edit at ask", request: on("edit", "/me/app/a"), given: { level: "ask" }, passes: false },
  { name: "an edit in the project", request: on("edit", "/me/app/..a"), passes: true },
  { name: "an edit with previews on", request: on("edit", "/me/app/a"), given: { askEdits: true }, passes: false },
  { name: "an edit partly outside", request: on("edit", "/me/app/a", "/me/app-2/a"), passes: false },
  { name: "an edit that names no path", request: on("edit"), passes: false },
  { name: "an edit to a git hook", request: on("edit", "/me/app/.git/hooks/pre-commit"), passes: false },
  { name: "a command at auto", request: command("make"), given: { level: "auto" }, passes: false },
  { name: "a command at full", request: command("cat .untether-outbox/a"), given: full, passes: true },
  { name: "a guarded read at full", request: on("read", "/me/.untether/a"), given: full, passes: false },
  { name: "a guarded folder under ~", request: command("cat ~/.untether/a"), given: full, passes: false },
  { name: "a guarded folder by a relative path", request: command("cat .untether/a"), given: full, passes: false },
  {
    name: "a guarded folder with no slash after it",
    request: command("cd ~/.untether; ls"),
    given: full,
    passes: false,
  },
  {
    name: "a project under a guarded folder",
    request: on("edit", "/me/app/a"),
    given: { guarded: ["/me"] },
    passes: true,
  },
])("$name: $passes", ({ request, given, passes }) =>
  Effect.map(passesUnasked(request, { ...bounds, ...given }), (actual) => expect(actual).toBe(passes)),
)

it.scoped("links are followed, even to what does not exist yet, and a loop ends", () =>
  Effect.gen(function* () {
    const root = yield* scratch
    const cwd = join(root, "app")
    mkdirSync(cwd)
    symlinkSync("../outside", join(cwd, "out"))
    symlinkSync("loop", join(cwd, "loop"))
    const passes = (path: string) => passesUnasked(on("edit", join(cwd, path)), { ...bounds, cwd })
    expect(yield* Effect.forEach(["out", "out/new/a", "new/a", "loop"], passes)).toEqual([false, false, true, true])
  }),
)
