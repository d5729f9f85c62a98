import { SHORTEST_SECRET } from "./config.ts"

/** Texts are shortened and split before they get here, so this much of a secret's start or end counts as the secret. */
const FRAGMENT = 16

/** Masks each place where the secret's start or end stands, and as much of the rest as goes on from there. */
const maskOne = (text: string, secret: string) => {
  const size = Math.min(FRAGMENT, secret.length)
  const found: Array<readonly [from: number, to: number]> = []
  for (const offset of [0, secret.length - size]) {
    const anchor = secret.slice(offset, offset + size)
    for (let at = text.indexOf(anchor); at >= 0; at = text.indexOf(anchor, at + size)) {
      const agrees = (index: number) =>
        index >= 0 && index < secret.length && text[at - offset + index] === secret[index]
      let [from, to] = [offset, offset + size]
      while (agrees(from - 1)) from--
      while (agrees(to)) to++
      found.push([at - offset + from, at - offset + to])
    }
  }
  let masked = ""
  for (const [from, to] of found.sort(([a], [b]) => a - b))
    masked = (masked + text.slice(masked.length, from)).padEnd(to, "•")
  return masked + text.slice(masked.length)
}

const formsOf = (secrets: ReadonlyArray<string>) =>
  secrets
    // A bot token starts with the bot's public id, and is no less spent without it.
    .flatMap((secret) => [secret, secret.replace(/^\d+:/, "")])
    .filter((secret) => secret.length >= SHORTEST_SECRET)

/** Masks each secret with as many characters, so that formatting stays where it was. */
export const mask = (text: string, secrets: ReadonlyArray<string>): string => formsOf(secrets).reduce(maskOne, text)

/** `mask` for a text that is still being written. An end that may yet turn out to be a secret is left off. */
export const maskUnfinished = (text: string, secrets: ReadonlyArray<string>): string => {
  const masked = mask(text, secrets)
  const forms = formsOf(secrets)
  for (let at = Math.max(0, masked.length - FRAGMENT); at < masked.length; at++)
    if (forms.some((secret) => secret.startsWith(masked.slice(at)))) return masked.slice(0, at)
  return masked
}
