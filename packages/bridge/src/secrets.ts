import { Effect } from "effect"
import { secretsOf } from "./config/config.ts"
import { Configuration } from "./config/configuration.ts"

/** A shorter one would blank out ordinary words. */
const SHORTEST_SECRET = 8

/** Masks each secret with as many characters, so that formatting stays where it was. */
export const mask = (text: string, secrets: ReadonlyArray<string>): string =>
  secrets
    // A bot token starts with the bot's public id, and is no less spent without it.
    .flatMap((secret) => [secret, secret.replace(/^\d+:/, "")])
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .reduce((masked, secret) => masked.replaceAll(secret, "•".repeat(secret.length)), text)

/** Keeps the config's secrets out of all that leaves the bridge, whoever wrote it. */
export class Secrets extends Effect.Service<Secrets>()("untether/Secrets", {
  effect: Effect.map(Configuration, ({ current }) => ({
    redact: (text: string) => Effect.map(current, (config) => mask(text, secretsOf(config))),
  })),
}) {}
