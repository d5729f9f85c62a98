import type { Host, Launch } from "@untether/core"
import { Effect, FiberSet, Predicate, Stream } from "effect"
import { GATE_CLIENT } from "../src/gate.ts"

const client: { default: (address: string, call: unknown) => Promise<object> } = await import(
  `data:text/javascript,${encodeURIComponent(`export default ${GATE_CLIENT}`)}`
)

/**
 * Gives a replayed engine its hook. A recorded line with a `gate` goes to the gate, and the answer comes in as a
 * message whose method is `gate`. A `greeting` is sent as the process starts.
 */
export const withGate =
  (addressOf: (launch: Launch) => string | undefined, greeting?: object) =>
  (host: Host): Host => ({
    ...host,
    spawn: Effect.fnUntraced(function* (launch) {
      const child = yield* host.spawn(launch)
      const address = addressOf(launch)
      if (!address) return child
      const send = (call: unknown) => Effect.promise(() => client.default(address, call))
      if (greeting) yield* send(greeting)
      const run = yield* FiberSet.makeRuntime()
      const divert = (line: string) => {
        const said: unknown = line.startsWith('{"gate"') && JSON.parse(line)
        if (!Predicate.hasProperty(said, "gate")) return false
        run(Effect.flatMap(send(said.gate), (verdict) => child.send({ method: "gate", ...verdict })))
        return true
      }
      return { ...child, lines: Stream.filter(child.lines, (line) => !divert(line)) }
    }),
  })
