// Streams one run of Claude Code, approving only its test commands.
import { Console, Effect, Stream } from "effect"
import { makeRunner, Reply, type Request } from "untether/core"
import { claude } from "untether/engines"

const onRequest = (request: Request) =>
  Effect.succeed(request.kind === "approval" && request.subject === "npm test" ? Reply.Approve({}) : Reply.Deny({}))

const program = Effect.gen(function* () {
  const runner = yield* makeRunner(claude)
  yield* Stream.runForEach(runner.run({ prompt: "Run the tests", level: "ask", onRequest }), (event) => {
    if (event._tag === "Action") return Console.log(event.phase, event.detail.kind)
    return event._tag === "Completed" ? Console.log(event.outcome, event.failure?.message ?? event.answer) : Effect.void
  })
})

await Effect.runPromise(Effect.scoped(program))
