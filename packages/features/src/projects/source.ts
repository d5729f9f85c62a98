import { type Problem, problem } from "@untether/bridge/api"
import type { CloneRequest } from "@untether/machine"
import { Either } from "effect"

export interface Source extends Pick<CloneRequest, "source" | "login"> {
  /** The repository's own name. */
  readonly name: string
}

const SCHEMES = ["https:", "http:", "ssh:", "git:"]
/** `git@host:path`. No part may start with a dash, which ssh would take for an option. */
const SCP_LIKE = /^(\w[\w.-]*@)?\w[\w.-]*:(?!\/\/)[\w~/.][^\s:@]*$/
/** A link as a phone's browser shows it. */
const SCHEMELESS = /^([^\s/@]+@)?\w[\w-]*(\.[\w-]+)+\/\S/

const nameIn = (path: string) =>
  path
    .replace(/\/*(\.git)?\/*$/, "")
    .split(/[/:]/)
    .at(-1) ?? ""

const fromUrl = (url: URL): Source | undefined => {
  if (url.protocol === "file:" && url.host === "") return parsed(decodeURIComponent(url.pathname))
  const [username, password] = [decodeURIComponent(url.username), decodeURIComponent(url.password)]
  if (
    !SCHEMES.includes(url.protocol) ||
    !/^[\w[]/.test(url.host) ||
    /^-|\p{Cc}/u.test(username) ||
    /\p{Cc}/u.test(password)
  )
    return undefined
  // A name is part of an ssh address. Over HTTP it is often a token.
  const isWeb = url.protocol.startsWith("http")
  const user = isWeb || username === "" ? "" : `${url.username}@`
  const login = isWeb && username + password !== "" ? { username, password } : undefined
  return { source: `${url.protocol}//${user}${url.host}${url.pathname}`, login, name: nameIn(url.pathname) }
}

const parsed = (typed: string): Source | undefined => {
  if (/^(\/|~\/)/.test(typed) || SCP_LIKE.test(typed)) return { source: typed, name: nameIn(typed) }
  if (/\s/.test(typed)) return undefined
  if (/^[a-z]+:\/\//i.test(typed)) return fromUrl(new URL(typed))
  return SCHEMELESS.test(typed) ? fromUrl(new URL(`https://${typed}`)) : undefined
}

/** Reads what is to be cloned, with any login set apart and any query dropped. A refusal never repeats it. */
export const parseSource = (typed: string): Either.Either<Source, Problem> =>
  Either.fromNullable(Either.getOrUndefined(Either.try(() => parsed(typed))), () =>
    problem("That is not a repository's address. Give an `https://` or `ssh://` URL, `git@host:path`, or a full path."),
  )

/** Whether a text has what may be a password or a token in a URL, even in one that cannot be read. */
export const hasCredential = (text: string): boolean =>
  text
    .split(/\s+/)
    .some(
      (word) =>
        /^\W*https?:\/\/[^/]*@|[?&]\w*token=/i.test(word) || /^[^:@/]*:(\/\/[^:@/]*:|(?!\/\/))[^@]*@/.test(word),
    )
