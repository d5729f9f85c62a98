import { stripVTControlCharacters } from "node:util"
import { secretVariables, type Variables } from "@untether/core"
import { denyingRule } from "./files/guard.ts"

/** Private keys and well-known tokens. Git reads this too, so it keeps to POSIX's extended syntax. */
export const CREDENTIAL = [
  "-----BEGIN [A-Z ]*PRIVATE KEY( BLOCK)?-----",
  "gh[pousr]_[A-Za-z0-9]{36,}",
  "(github_pat_|glpat-|sk-ant-|sk-proj-|sk_live_|xox[bp]-)[A-Za-z0-9_-]{20,}",
  "AKIA[0-9A-Z]{16}",
  "AIza[A-Za-z0-9_-]{35}",
  "[0-9]{8}:AA[A-Za-z0-9_-]{33}",
].join("|")

const SECRET_FILES = [
  ...[".env", ".env.*", "*.env", "*.pem", "*.key", "*.p12", "*.pfx", "*.keystore", "*.tfstate"],
  ...["id_{rsa,ecdsa,ed25519}", ".netrc", ".git-credentials", "{credentials,secrets}.{json,yml,yaml,toml}"],
]
const TEMPLATE = /\.(example|sample|template|dist)$/i

/** Whether a file's name is one that secrets are usually kept under. */
export const namedLikeSecret = (denyGlobs: ReadonlyArray<string>) => {
  const rule = denyingRule([...denyGlobs, ...SECRET_FILES])
  return (path: string) => rule(path) !== undefined && !TEMPLATE.test(path)
}

const MASK = "•••"
const SHORTEST_SECRET = 8
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY.*?(-----END [A-Z ]*-----|$)/gs
const URL_LOGIN = /(?<=https?:\/\/)[^\s/@]+(?=@)/g

/** Masks what a hook or a remote's address may give away. The bridge masks the config's secrets itself. */
export const makeRedactor = (env: Variables) => {
  const values = secretVariables(env).filter((value) => value.length >= SHORTEST_SECRET)
  return (output: string) =>
    [...values, PRIVATE_KEY, URL_LOGIN, new RegExp(CREDENTIAL, "g")].reduce<string>(
      (text, secret) => text.replaceAll(secret, MASK),
      stripVTControlCharacters(output),
    )
}
