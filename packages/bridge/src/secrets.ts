import { Configuration, mask, secretsOf } from "@untether/config"
import { Effect } from "effect"

/** Keeps the config's secrets out of all that leaves the bridge, whoever wrote it. */
export class Secrets extends Effect.Service<Secrets>()("untether/Secrets", {
  effect: Effect.map(Configuration, ({ current }) => ({
    redact: (text: string) => Effect.map(current, (config) => mask(text, secretsOf(config))),
    redactAll: <A extends { readonly text: string }>(all: ReadonlyArray<A>) =>
      Effect.map(Effect.map(current, secretsOf), (secrets) =>
        all.map((each) => ({ ...each, text: mask(each.text, secrets) })),
      ),
  })),
}) {}
