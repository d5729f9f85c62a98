import { randomInt } from "node:crypto"
import { createServer } from "node:http"
import type { Duplex } from "node:stream"
import * as NodeHttpServer from "@effect/platform-node/NodeHttpServer"
import { TransportDown } from "@untether/chat"
import { rootMessage } from "@untether/core"
import { Effect, ExecutionStrategy, Scope } from "effect"

/** Above those that development servers favour, and below those that the system lends to outgoing connections. */
const anyPort = () => randomInt(20_000, 32_000)

const listenOn = Effect.fnUntraced(function* (port: number) {
  const node = createServer()
  // A scope of its own, so that all that it adds later still closes after `hangUp`.
  const scope = yield* Scope.fork(yield* Effect.scope, ExecutionStrategy.sequential)
  const server = yield* Scope.extend(
    NodeHttpServer.make(() => node, { host: "127.0.0.1", port }),
    scope,
  )
  const upgraded = new Set<Duplex>()
  node.on("upgrade", (_, socket) => {
    upgraded.add(socket.on("error", () => socket.destroy()).on("close", () => upgraded.delete(socket)))
  })
  /** Closing the server would wait for every page to hang up, which a frozen tab never does. */
  const hangUp = Effect.sync(() => {
    node.close().closeAllConnections()
    for (const socket of upgraded) socket.destroy()
  })
  return { server, port, hangUp }
})

/** Listens on loopback: on the port of last time if it is free, and otherwise on another. */
export const listen = (usual: number | undefined) =>
  Effect.firstSuccessOf([usual ?? anyPort(), ...Array.from({ length: 10 }, anyPort)].map(listenOn)).pipe(
    Effect.mapError(
      (error) =>
        new TransportDown({
          message: `The local chat could not listen on 127.0.0.1 (${rootMessage(error)}). Check that programs may open ports here.`,
        }),
    ),
  )
