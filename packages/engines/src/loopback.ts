import { once } from "node:events"
import type { Server } from "node:net"
import { Effect, Schema } from "effect"

export const LOOPBACK = "127.0.0.1"

const decodeAddress = Schema.decodeUnknownSync(Schema.Struct({ port: Schema.Number }))

/** Starts a server on any free loopback port, and returns the port. */
export const listenOnLoopback = (server: Server): Effect.Effect<number> =>
  Effect.promise(async () => {
    await once(server.listen(0, LOOPBACK), "listening")
    return decodeAddress(server.address()).port
  })
