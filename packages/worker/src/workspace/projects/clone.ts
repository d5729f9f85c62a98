import { lstat, mkdir, rename, rm, rmdir } from "node:fs/promises"
import { dirname, join } from "node:path"
import { foldersAbove, isInside, statIfThere } from "@untether/core"
import { clip } from "@untether/core/text"
import { CLONE_MINUTES, type Cloned, type CloneRequest, workspaceError } from "@untether/machine"
import { Duration, Effect } from "effect"
import { onDisk, unlessAbsent } from "../error.ts"
import { ask, configVariables, gitIn } from "../git.ts"
import type { Programs, Ran } from "../programs.ts"

/** Any other transport runs a program, whatever the user's own config allows. An empty askpass opens no window. */
const CLONE_ENV = { GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file", GIT_ASKPASS: "" }
const LOGIN_HELPER = `!f() { printf 'username=%s\\npassword=%s\\n' "$CLONE_USERNAME" "$CLONE_PASSWORD"; }; f`
const WANTS_LOGIN = /could not read (Username|Password)|Authentication failed|Permission denied \(|Host key verif/i

/**
 * Gives the login to the source's host alone, and not as an argument, which other users could see. With a password,
 * the user's own helpers are left out, since they would store it. With only a name, they may know the rest.
 */
const loginEnv = ({ source, login }: CloneRequest): Record<string, string> => {
  if (!login) return {}
  const host = `credential.${new URL(source).origin}`
  const first = login.password === "" ? { [`${host}.username`]: login.username } : { "credential.helper": "" }
  const config = configVariables({ ...first, [`${host}.helper`]: LOGIN_HELPER })
  return { CLONE_USERNAME: login.username, CLONE_PASSWORD: login.password, ...config }
}

const failure = ({ login }: CloneRequest, { result, output }: Ran) => {
  if (result === "cancelled") return workspaceError("refused", "The clone was cancelled, and left nothing behind.")
  if (result === "timed-out")
    return workspaceError("failed", `The clone took over ${CLONE_MINUTES} minutes. Make it in a terminal, then add it.`)
  const said = [login?.password, login?.username].reduce<string>(
    (text, secret) => (secret ? text.replaceAll(secret, "•••") : text),
    output,
  )
  const advice = WANTS_LOGIN.test(output)
    ? "Check the address, and that git on that machine can reach it without asking for anything."
    : "Check the address, and the free space on that machine."
  return workspaceError("failed", `${clip(said, 1000)}\n${advice}`)
}

const sameSource = (a: string, b: string) => new Set([a, b].map((url) => url.replace(/(\.git)?\/*$/, ""))).size === 1

const isCloneOf = (folder: string, source: string) =>
  Effect.flatMap(statIfThere(join(folder, ".git")), (found) =>
    found ? ask(gitIn(folder), "config", "--local", "remote.origin.url") : Effect.succeed(""),
  ).pipe(Effect.match({ onSuccess: (origin) => sameSource(origin, source), onFailure: () => false }))

/** Makes a folder for the scope. Those that were made for it are then removed again, unless they hold something. */
const borrowFolder = (path: string) =>
  Effect.acquireRelease(
    onDisk(path, () => mkdir(path, { recursive: true })),
    (firstMade) =>
      Effect.forEach(
        [path, ...foldersAbove(path)].filter((folder) => firstMade !== undefined && isInside(firstMade, folder)),
        (folder) => Effect.ignore(onDisk(folder, () => rmdir(folder))),
      ),
  )

/** Clones beside the destination and then moves it there, so that nothing half made is ever taken for the project. */
export const clone = Effect.fnUntraced(function* (request: CloneRequest, programs: Programs) {
  const { callId, source, destination: path } = request
  const requireVacant = Effect.filterOrFail(
    onDisk(path, () => lstat(path).catch(unlessAbsent)),
    (found) => found === undefined,
    () =>
      workspaceError(
        "refused",
        `\`${path}\` exists, and was left as it is. Give another alias, or add that folder with \`/projects add\`.`,
      ),
  )
  if (yield* isCloneOf(path, source)) return { path, existed: true } satisfies Cloned
  yield* requireVacant

  const parent = dirname(path)
  const draft = join(parent, `.untether-clone-${encodeURIComponent(callId)}`)
  const discard = onDisk(draft, () => rm(draft, { recursive: true, force: true, maxRetries: 3 }))
  yield* borrowFolder(parent)
  // A worker that died may have left the draft of this same call.
  yield* Effect.acquireRelease(discard, () => Effect.ignoreLogged(discard))
  const ran = yield* programs.git(parent, ["clone", "--quiet", "--no-local", "--origin=origin", "--", source, draft], {
    env: { ...CLONE_ENV, ...loginEnv(request) },
    limit: Duration.minutes(CLONE_MINUTES),
  })
  if (ran.result !== "done") return yield* failure(request, ran)
  yield* requireVacant
  yield* onDisk(path, () => rename(draft, path))
  return { path, existed: false } satisfies Cloned
}, Effect.scoped)
