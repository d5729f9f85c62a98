import { mkdirSync } from "node:fs"
import { join } from "node:path"
import { type Approval, makeTurns, makeWriteGate, Reply, type Settings } from "@untether/core"
import { Effect, Stream } from "effect"
import { makeRequests } from "../src/acp/requests.ts"
import { put, scratch } from "./support.ts"

/** A home with a private folder, a project beside it, and a session's requests, each of which gets `reply`. */
export const requestsStage = Effect.fnUntraced(function* (settings: Settings, reply: Reply = Reply.Deny({})) {
  const root = yield* scratch
  const [home, cwd] = [join(root, "home"), join(root, "app")]
  const config = join(home, ".untether/untether.toml")
  put(config, "bot_token = 1\n")
  mkdirSync(cwd)
  const turns = yield* makeTurns("test")
  const writes = makeWriteGate(() => Effect.succeed(true))
  const requests = makeRequests(
    "test",
    turns,
    { ...settings, cwd, home, guarded: [join(home, ".untether")] },
    writes.pass,
  )
  requests.beginTurn(settings)
  const asked: Array<Approval> = []
  yield* Stream.runForEach(Stream.flatten(turns.unprompted), (event) => {
    if (event._tag !== "Action" || event.phase !== "started" || event.detail.kind !== "approval") return Effect.void
    asked.push(event.detail)
    return requests.respond(event.id, reply)
  }).pipe(Effect.forkScoped)
  return { home, cwd, config, requests, asked, refuseWrites: writes.holdWrites(Effect.succeed("Held."), settings) }
})
