import { randomBytes, timingSafeEqual } from "node:crypto"
import { createServer, type Socket } from "node:net"
import { makeFork } from "@untether/core"
import { Effect, Schema, type Scope } from "effect"
import { LOOPBACK, listenOnLoopback } from "./loopback.ts"

const MAX_CALL_BYTES = 2 ** 25
const UNREADABLE = "untether could not read this call, so it was not run."

/**
 * The source of an async function `(address, call) => ({ refusal, text })`, for an engine's hook or plugin. The refusal is `""`
 * only when the gate has let the call through.
 */
export const GATE_CLIENT = `async (address, call) => {
  const [port, secret] = address.split(":")
  const socket = (await import("node:net")).connect(Number(port), "${LOOPBACK}")
  socket.write(secret + JSON.stringify(call) + "\\n")
  try {
    let answer = ""
    for await (const text of socket.setEncoding("utf8")) answer += text
    return JSON.parse(answer)
  } catch {
    return { refusal: "untether did not answer, so this was not run." }
  }
}`

/** A refusal, or else the call goes through, with any text that its hook needs. */
export type Verdict = string | undefined | { readonly text: string | undefined }

const onTheWire = (verdict: Verdict) =>
  typeof verdict === "object" ? { refusal: "", ...verdict } : { refusal: verdict ?? "" }

/** The first line from a caller who knows the secret. Any other caller is cut off. */
const readCall = (socket: Socket, secret: Buffer) =>
  Effect.async<string>((resume) => {
    const chunks: Array<Buffer> = []
    let size = 0
    socket.on("data", (chunk: Buffer) => {
      chunks.push(chunk)
      size += chunk.length
      if (size > MAX_CALL_BYTES) return void socket.destroy()
      if (!chunk.includes("\n")) return
      const line = Buffer.concat(chunks)
      const known = size > secret.length && timingSafeEqual(line.subarray(0, secret.length), secret)
      return known ? resume(Effect.succeed(line.toString("utf8", secret.length))) : void socket.destroy()
    })
  })

/**
 * Lets an engine's hook put a tool call to us before it runs, and wait for as long as a person takes. `decide` is
 * interrupted if the hook goes away. Returns the address for `GATE_CLIENT`. Whoever has it can raise a request, and
 * never answer one.
 */
export const makeGate = Effect.fnUntraced(function* <A, I>(
  schema: Schema.Schema<A, I>,
  decide: (call: A) => Effect.Effect<Verdict>,
): Effect.fn.Return<string, never, Scope.Scope> {
  const secret = randomBytes(24).toString("hex")
  const decode = Schema.decode(Schema.parseJson(schema))
  const run = yield* makeFork()

  const serve = (socket: Socket) =>
    readCall(socket, Buffer.from(secret)).pipe(
      Effect.flatMap(decode),
      Effect.flatMap(decide),
      Effect.catchAllCause((cause) => Effect.as(Effect.logWarning("A tool call was refused", cause), UNREADABLE)),
      Effect.tap((verdict) => void socket.end(JSON.stringify(onTheWire(verdict)))),
      Effect.onInterrupt(() => Effect.sync(() => socket.destroy())),
    )
  const server = createServer({ noDelay: true }, (socket) => {
    const serving = run(serve(socket))
    socket.on("error", () => {}).once("close", () => serving.unsafeInterruptAsFork(serving.id()))
  })
  const port = yield* Effect.acquireRelease(listenOnLoopback(server), () => Effect.sync(() => server.close()))
  return `${port}:${secret}`
})
