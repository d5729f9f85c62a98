import { type Button, type Content, Transport } from "@untether/chat"
import { Effect, Layer } from "effect"
import { Secrets } from "../secrets.ts"

/** The same transport, with secrets masked in every text, link and label that goes through it. */
export const layerRedacted = Layer.effect(
  Transport,
  Effect.gen(function* () {
    const transport = yield* Transport
    const { redact } = yield* Secrets
    const cleanButton = (button: Button) => Effect.map(redact(button.label), (label) => ({ ...button, label }))
    const clean = Effect.fnUntraced(function* ({ body, buttons, role }: Content): Effect.fn.Return<Content> {
      const spans = yield* Effect.filter(body.spans, ({ url }) =>
        url === undefined ? Effect.succeed(true) : Effect.map(redact(url), (masked) => masked === url),
      )
      const rows = buttons && (yield* Effect.forEach(buttons, (row) => Effect.forEach(row, cleanButton)))
      return { body: { text: yield* redact(body.text), spans }, buttons: rows, role }
    })
    return Transport.of({
      ...transport,
      send: (to, content, options) => Effect.flatMap(clean(content), (safe) => transport.send(to, safe, options)),
      edit: (chat, id, content, priority, options) => {
        const latest = options?.latest && Effect.flatMap(options.latest, clean)
        return Effect.flatMap(clean(content), (safe) =>
          transport.edit(chat, id, safe, priority, { ...options, latest }),
        )
      },
      acknowledge: (tapId, toast = "") =>
        Effect.flatMap(redact(toast), (safe) => transport.acknowledge(tapId, safe || undefined)),
    })
  }),
)
