import { expect, it } from "@effect/vitest"
import { type Approval, type Level, makeTurns, type Reply } from "@untether/core"
import { Effect, Either } from "effect"
import { makeRequests } from "../src/acp/requests.ts"
import { place } from "../src/sandbox/placement.ts"
import { scratch } from "./support.ts"

const command = (subject: string): Approval => ({ kind: "approval", tool: "bash", access: "command", subject })

/** Leaves four requests open at `ask`, changes the level, and gives how each that passed would run. */
const passedAt = Effect.fnUntraced(function* (level: Level, launcher: Either.Either<string, string>) {
  const cwd = yield* scratch
  const requests = makeRequests("test", yield* makeTurns("test"), { level: "ask", cwd, guarded: ["/private/bot"] })
  const sandbox = { launcher: () => Effect.succeed(launcher) }
  const passed: Record<string, string> = {}
  const calls = {
    edit: { ...command("a"), access: "edit", paths: [`${cwd}/a`] },
    plain: command("make"),
    leaving: command("curl example.com"),
    token: command("cat /private/bot"),
  } satisfies Record<string, Approval>
  for (const [name, approval] of Object.entries(calls)) {
    const placed = yield* place(sandbox, approval, name === "leaving", requests.bounds)
    const answer = (reply?: Reply, byPerson?: boolean) =>
      Effect.map(placed.launcher, (under = "bare") => {
        passed[name] = `${reply?._tag} ${under}${byPerson ? " by a person" : ""}`
      })
    yield* requests.raise(name, placed.approval, answer, false, placed.again)
  }
  yield* requests.setLevel({ level })
  return passed
})

it.scopedLive.each([
  ["ask", Either.right("boxed"), {}],
  ["edits", Either.right("boxed"), { edit: "Approve bare" }],
  ["sandbox", Either.right("boxed"), { edit: "Approve bare", plain: "Approve boxed" }],
  ["sandbox", Either.left("No bubblewrap."), { edit: "Approve bare" }],
  ["full", Either.right("boxed"), { edit: "Approve bare", plain: "Approve bare", leaving: "Approve bare" }],
] as const)("a change to %s lets through only the open requests that it covers (%#)", ([level, launcher, passed]) =>
  Effect.map(passedAt(level, launcher), (found) => expect(found).toEqual(passed)),
)
