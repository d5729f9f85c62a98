import { once } from "node:events"
import { createConnection } from "node:net"
import { join } from "node:path"
import { type DeskPlace, MAX_LINE_BYTES, makePeer, type Peer, type RpcCall } from "@untether/core"
import { Effect, Exit, Mailbox } from "effect"
import { codexHome } from "../about.ts"
import { Greeting } from "../schema.ts"
import { HELLO } from "../server.ts"

export const daemonSocket = (place: DeskPlace) =>
  join(codexHome(place), "app-server-control", "app-server-control.sock")

export const loadWs = Effect.promise(() => import("ws"))

/** Joins the daemon that terminals run their threads in, as one more client. */
export const joinDaemon = Effect.fnUntraced(function* (
  place: DeskPlace,
  onCall: (call: RpcCall, peer: Peer) => Effect.Effect<void>,
) {
  const { WebSocket } = yield* loadWs
  const lines = yield* Mailbox.make<string>()
  const options = { perMessageDeflate: false, maxPayload: MAX_LINE_BYTES, handshakeTimeout: 10_000 }
  const socket = yield* Effect.acquireRelease(
    Effect.sync(
      () =>
        new WebSocket("ws://localhost/", { ...options, createConnection: () => createConnection(daemonSocket(place)) }),
    ),
    (open) => Effect.sync(() => open.terminate()),
  )
  socket
    .on("message", (data) => lines.unsafeOffer(data.toString()))
    .on("close", () => lines.unsafeDone(Exit.void))
    // A failure shows as its closing.
    .on("error", () => {})
  yield* Effect.tryPromise(() => once(socket, "open"))

  const peer = yield* makePeer(
    "Codex",
    {
      lines: Mailbox.toStream(lines),
      send: (message) => Effect.sync(() => socket.send(JSON.stringify(message), () => {})),
      exit: Effect.succeed({ code: 0, signal: null, stderr: "" }),
    },
    onCall,
  )
  yield* peer.request("initialize", HELLO, Greeting)
  yield* peer.notify("initialized")
  return peer
})
