import { PassThrough } from "node:stream"
import { describe, expect, it } from "@effect/vitest"
import { Cause, Chunk, Effect, Fiber, Option, Stream, TestClock } from "effect"
import { resumingDownload } from "../src/links/calls.ts"
import { commandFor } from "../src/links/command.ts"
import { keepLink } from "../src/links/link.ts"
import { ended, lastWords } from "../src/links/outage.ts"
import { backOff, untilSilent } from "../src/links/timing.ts"
import { servingPipe } from "../src/wire/pipe.ts"
import { PROTOCOL } from "../src/wire/protocol.ts"
import { LinkLost } from "../src/wire/rpc.ts"

it("ssh never prompts, accepts no host key, and cannot take the host for an option", () => {
  const command = commandFor({ ssh: "me@far" }, false)
  expect(command).toEqual(expect.arrayContaining(["BatchMode=yes", "StrictHostKeyChecking=yes"]))
  expect(command.slice(-3)).toEqual(["--", "me@far", "sh"])
  expect(command).not.toContain("ControlPath=none")
  expect(commandFor({ ssh: "far" }, true)).toContain("ControlPath=none")
})

it.each([
  [
    "No ED25519 host key is known for far and you have requested strict checking.\r\nHost key verification failed.",
    /not known. Run `ssh far`/,
  ],
  ["@ WARNING: REMOTE HOST IDENTIFICATION HAS CHANGED! @\r\nHost key verification failed.", /has changed/],
  ["me@far: Permission denied (publickey,password).", /refused the login.*ssh-copy-id/],
  ["ssh: Could not resolve hostname far: Name or service not known", /name was not found/],
  ["ssh: connect to host far port 22: Connection refused", /cannot be reached \(.*refused\).*sshd/],
  ["kex_exchange_identification: read: Connection reset by peer", /cannot be reached/],
  ["/home/me/.ssh/config: line 3: Bad configuration option: hots", /Bad configuration option/],
])("explains ssh's %j", (stderr, why) => {
  expect(ended({ ssh: "far" }, { code: 255, stderr }, "dialled").message).toMatch(why)
})

it("quotes another machine briefly, and as plain text", () => {
  expect(lastWords("one\ntwo\n\u001b[31m`three`\u0007.\n")).toBe("two three")
  expect(lastWords("x".repeat(4000))).toHaveLength(240)
})

it("tries again soon at first, and seldom after a refused login", () => {
  expect([0, 1, 6, 5000].map((failures) => backOff(failures, {}))).toEqual([250, 500, 15_000, 15_000])
  expect([0, 9].map((failures) => backOff(failures, { kind: "refused" }))).toEqual([15_000, 300_000])
})

describe("silence", () => {
  it.effect("is noticed within 30 s, and only then", () =>
    Effect.gen(function* () {
      let talking = true
      const watching = yield* Effect.fork(untilSilent(() => talking, Effect.void))
      yield* TestClock.adjust("10 minutes")
      talking = false
      yield* TestClock.adjust("15 seconds")
      expect(Option.isNone(yield* watching.poll)).toBe(true)
      yield* TestClock.adjust("10 seconds")
      yield* Fiber.join(watching)
    }),
  )

  it.effect("is noticed one beat after a suspend", () =>
    Effect.gen(function* () {
      let beats = 0
      const suspendOnce = Effect.suspend(() => (beats++ === 0 ? Effect.sleep("1 hour") : Effect.void))
      const watching = yield* Effect.fork(untilSilent(() => beats === 1, suspendOnce))
      yield* TestClock.adjust("2 hours")
      yield* Fiber.join(watching)
      expect(beats).toBe(2)
    }),
  )
})

it.effect.each([
  [["ab|c!", "a!", "a|bcd|e"], "abcde"],
  [["abc!", "abc"], "abc"],
  [["abc!", "aXcde"], /changed/],
  [["abc!", "ab"], /changed/],
  [["abc|def"], /over the size limit/],
] as const)("a download read as %j gives %s", ([attempts, outcome]) =>
  Effect.gen(function* () {
    const left: Array<string> = [...attempts]
    const read = Stream.suspend(() => {
      const text = left.shift() ?? ""
      const pieces = Stream.fromIterable(text.replace("!", "").split("|")).pipe(Stream.map((each) => Buffer.from(each)))
      return text.endsWith("!") ? Stream.concat(pieces, Stream.fail(new LinkLost())) : pieces
    })
    const got = yield* Effect.match(Stream.runCollect(resumingDownload(read, { path: "a", mostBytes: 5 })), {
      onSuccess: (pieces) => Buffer.concat(Chunk.toArray(pieces)).toString(),
      onFailure: ({ message }) => message,
    })
    expect(got).toMatch(typeof outcome === "string" ? new RegExp(`^${outcome}$`) : outcome)
  }),
)

it.scopedLive.each([
  ["is of the wrong type", { _tag: "Success", value: "many" }],
  ["is no outcome", 7],
  ["says that it was interrupted", { _tag: "Failure", cause: { _tag: "Interrupt", fiberId: { _tag: "None" } } }],
] as const)("an answer that %s fails its own call, and no other", ([, exit]) =>
  Effect.gen(function* () {
    const [input, output] = [new PassThrough(), new PassThrough()]
    const far = yield* servingPipe(output, input)
    const welcome = { protocol: PROTOCOL, build: "0".repeat(16), home: "/home/me", hostname: "far" }
    const answer = (message: unknown) => {
      const { id: requestId, tag } = message as { id: string; tag: string }
      const sound = { _tag: "Success", value: { Welcome: welcome, Turns: ["a"] }[tag] }
      return Effect.sync(() => far.send({ _tag: "Exit", requestId, exit: tag === "CloseIdle" ? exit : sound }))
    }
    yield* Effect.forkScoped(Effect.forever(Effect.flatMap((yield* far.messages).take, answer)))
    const link = yield* keepLink("far", { ssh: "far" }, () => Effect.succeed({ input, output, lost: Effect.never }))
    const { CloseIdle, Turns } = yield* link.methods
    expect(Cause.isDie(yield* Effect.flip(Effect.sandbox(CloseIdle({}))))).toBe(true)
    expect(yield* Turns()).toEqual(["a"])
  }),
)
