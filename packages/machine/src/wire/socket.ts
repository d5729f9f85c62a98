// A Unix socket that only its owner can reach, and that hears nothing from a peer until it has shown the secret.
import { timingSafeEqual } from "node:crypto"
import { once } from "node:events"
import { chmod, rm } from "node:fs/promises"
import { createConnection, createServer, type Server, type Socket } from "node:net"
import { basename, dirname } from "node:path"
import { makeFork } from "@untether/core"
import { Effect, Either, Redacted, type Scope } from "effect"
import { MachineError } from "../errors.ts"

/** macOS allows 104 bytes, with the NUL. Node would silently cut a longer path short. */
export const LONGEST_PATH = 103
const SECRET_WITHIN = "5 seconds"

/** Binding and connecting are synchronous, so a deep folder can be entered for just that moment. */
const withShortPath = <A>(path: string, use: (path: string) => A): A => {
  if (Buffer.byteLength(path) <= LONGEST_PATH) return use(path)
  const before = Either.try(() => process.cwd())
  process.chdir(dirname(path))
  try {
    return use(`./${basename(path)}`)
  } finally {
    // The folder that it was in may have been removed.
    Either.flatMap(before, (folder) => Either.try(() => process.chdir(folder)))
  }
}

const attempt = <A>(path: string, work: () => Promise<A>) =>
  Effect.tryPromise({
    try: work,
    catch: (error) => new MachineError({ message: `${path} cannot be used (${error}).` }),
  })

/** A failure shows as the socket's closing. */
const quietly = (socket: Socket) => socket.on("error", () => {})
const destroy = (socket: Socket) => Effect.sync(() => socket.destroy())

const showsSecret = (socket: Socket, secret: Redacted.Redacted) =>
  Effect.async<boolean>((resume) => {
    const expected = Buffer.from(Redacted.value(secret))
    const look = () => {
      const shown: Buffer | null = socket.read(expected.length)
      if (!shown) return
      socket.off("readable", look)
      resume(Effect.succeed(shown.length === expected.length && timingSafeEqual(shown, expected)))
    }
    socket.on("readable", look).once("close", () => resume(Effect.succeed(false)))
  }).pipe(Effect.timeoutTo({ duration: SECRET_WITHIN, onSuccess: Boolean, onTimeout: () => false }))

/** Puts a server on a socket that is closed to others, for the scope. */
export const listenAt = Effect.fnUntraced(function* (path: string, server: Server) {
  const remove = () => rm(path, { force: true })
  yield* Effect.addFinalizer(() =>
    Effect.zipRight(
      Effect.sync(() => server.close()),
      Effect.ignore(attempt(path, remove)),
    ),
  )
  yield* attempt(path, async () => {
    await remove()
    await once(
      withShortPath(path, (short) => server.listen(short)),
      "listening",
    )
    await chmod(path, 0o600)
  })
})

/** Serves each connection that shows the secret, until the scope closes. The caller must hold a lock on the path. */
export const listen = Effect.fnUntraced(function* (
  path: string,
  secret: Redacted.Redacted,
  serve: (socket: Socket) => Effect.Effect<void>,
) {
  const fork = yield* makeFork()
  const server = createServer((socket) =>
    fork(
      Effect.whenEffect(
        Effect.suspend(() => serve(socket)),
        showsSecret(quietly(socket), secret),
      ).pipe(Effect.ensuring(destroy(socket))),
    ),
  )
  yield* listenAt(path, server)
})

export const connect = (path: string, secret: Redacted.Redacted): Effect.Effect<Socket, MachineError, Scope.Scope> =>
  Effect.acquireRelease(
    attempt(path, async () => {
      const socket = quietly(withShortPath(path, (short) => createConnection(short)))
      await once(socket, "connect")
      socket.write(Redacted.value(secret))
      return socket
    }),
    destroy,
  )
