import { expect, it } from "@effect/vitest"
import { Effect, Schema } from "effect"
import { asEngineError, makePeer, spawnChild } from "../src/index.ts"
import { node } from "./helpers.ts"

const SERVER = `
  const say = (message) => console.log(JSON.stringify(message))
  let held
  console.log("starting up")
  require("readline").createInterface(process.stdin).on("line", (line) => {
    const { id, method, params, result, error } = JSON.parse(line)
    if (method === "hold") held = id
    if (method === "echo") { say({ id, result: params }); if (held) say({ id: held, result: "held" }) }
    if (method === "refuse") say({ id, error: { code: 1, message: "401 no" } })
    if (method === "call") { held = id; say({ id, method: params }) }
    if (method === "die") { console.error("out of memory"); process.exitCode = 3; process.stdin.destroy() }
    if (!method) say({ id: held, result: result ?? error.message })
  })`

const connect = Effect.flatMap(spawnChild(node(SERVER), { owner: "test", reapOrphans: false }), (child) =>
  makePeer("Server", child, ({ id = 0, method }, peer) =>
    method === "ping" ? peer.respond(id, "pong") : peer.reject(id),
  ),
)

it.scopedLive("answers find their requests in any order", () =>
  Effect.gen(function* () {
    const { request } = yield* connect
    const both = [request("hold", {}, Schema.String), request("echo", "é😀", Schema.String)]
    expect(yield* Effect.all(both, { concurrency: 2 })).toEqual(["held", "é😀"])
  }),
)

it.scopedLive("the other side's requests are served, even with an id that one of ours has", () =>
  Effect.gen(function* () {
    const { request } = yield* connect
    expect(yield* request("call", "ping", Schema.String)).toBe("pong")
    expect(yield* request("call", "other", Schema.String)).toBe("Method not found")
  }),
)

it.scopedLive("a refusal and an answer of the wrong shape each fail only their own request", () =>
  Effect.gen(function* () {
    const { request } = yield* connect
    expect(asEngineError(yield* Effect.flip(request("refuse", {}, Schema.String))).kind).toBe("login")
    expect((yield* Effect.flip(request("echo", 1, Schema.String))).message).toContain("does not know")
    expect(yield* request("echo", 1, Schema.Number)).toBe(1)
  }),
)

it.scopedLive("an exit fails waiting and later requests in the program's own words", () =>
  Effect.gen(function* () {
    const { request, notify, closed } = yield* connect
    const [waiting] = yield* Effect.all([Effect.flip(request("hold", {}, Schema.String)), notify("die")], {
      concurrency: 2,
    })
    expect(waiting.message).toContain("Server exited with code 3:\nout of memory")
    expect((yield* Effect.flip(request("echo", 1, Schema.Number))).message).toBe((yield* closed).message)
  }),
)

it.live("a request after the scope has closed fails at once", () =>
  Effect.gen(function* () {
    const { request } = yield* Effect.scoped(connect)
    expect((yield* Effect.flip(request("echo", 1, Schema.Number))).message).toBe("Server was closed.")
  }),
)
