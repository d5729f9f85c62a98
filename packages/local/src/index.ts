import { join } from "node:path"
import * as HttpMiddleware from "@effect/platform/HttpMiddleware"
import { Transport, TransportDown } from "@untether/chat"
import { rootMessage } from "@untether/core"
import { Effect, Layer, Schema } from "effect"
import { makeAccess } from "./access.ts"
import { makeApp } from "./app.ts"
import { listen } from "./listen.ts"
import { makeLocalChat } from "./local-chat.ts"
import { openRecords } from "./records.ts"
import { openStore } from "./store.ts"

export * from "./memory-chat.ts"
export { LOCAL_USER } from "./person-side.ts"

export interface LocalOptions {
  /** Where the chat is stored. One process at a time may use it. */
  readonly folder: string
  /**
   * Gets the link that lets a browser in: at the start, and again after a sign-out. It holds a secret, so show it to
   * the user and keep it out of logs.
   */
  readonly onLink: (url: string) => Effect.Effect<void>
}

const Port = Schema.Struct({ id: Schema.String, port: Schema.Int })

const serve = Effect.fnUntraced(
  function* ({ folder, onLink }: LocalOptions) {
    const records = yield* openRecords(folder)
    const chat = makeLocalChat(yield* openStore(records, join(folder, "files")))
    const access = yield* makeAccess(records)

    const [usual] = yield* records.list("port", Port)
    const { server, port, hangUp } = yield* listen(usual?.port)
    if (port !== usual?.port) {
      // Browsers keep their keys by port, so whatever holds the old one could use them.
      yield* access.revoke(() => true)
      yield* records.write({ kind: "port", changed: [Port.make({ id: "port", port })], removed: [] })
      if (usual)
        yield* Effect.logWarning(`Port ${usual.port} is taken, so the local chat has moved. Open its new link.`)
    }
    // A trace would hold the URL, and so a browser's pass.
    yield* HttpMiddleware.withTracerDisabledWhenEffect(server.serve(makeApp(chat, access, port)), () => true)
    yield* Effect.addFinalizer(() => hangUp)

    const show = (secret: string) => Effect.as(onLink(`http://127.0.0.1:${port}/#secret=${secret}`), secret)
    const showNext = (shown: string) =>
      Effect.flatMap(
        access.secret.until((secret) => secret !== shown && secret),
        show,
      )
    const showLater = Effect.iterate(yield* show(access.secret.value), { while: () => true, body: showNext })
    yield* Effect.forkScoped(Effect.interruptible(showLater))
    return chat.transport
  },
  (served, { folder }) =>
    Effect.catchAllDefect(served, (defect) => {
      const message = `The local chat in \`${folder}\` cannot be used (${rootMessage(defect)}), and was left as it is. Check the disk and untether's version, or move that folder away to start an empty chat.`
      return new TransportDown({ message })
    }),
)

/** The local chat: a `Transport` whose other end is a page on loopback. Its chat and its sender are `LOCAL_USER`. */
export const layerLocal = (options: LocalOptions): Layer.Layer<Transport, TransportDown> =>
  Layer.scoped(Transport, serve(options))
