import { realpath } from "node:fs/promises"
import { join, relative } from "node:path"
import { foldName, isInside, mayBeInside, realLocation } from "@untether/core"
import { gist } from "@untether/core/text"
import { type Fence, type WorkspaceError, workspaceError } from "@untether/machine"
import { Effect, Either } from "effect"
import picomatch from "picomatch"
import { onDisk } from "../error.ts"

const LONGEST_PATH = 1024

const segments = (path: string) => path.split("/").filter((part) => part !== "" && part !== ".")

/** Gives the first rule that a path, or a folder above it, matches at any depth. `.git` is always a rule. */
export const denyingRule = (denyGlobs: ReadonlyArray<string>): ((path: string) => string | undefined) => {
  const rules = [".git", ...denyGlobs].map((rule) => {
    const core = segments(foldName(rule)).join("/")
    return { rule, matches: picomatch([`**/${core}`, `**/${core}/**`], { dot: true, flags: "s" }) }
  })
  return (path) => {
    // No wildcard matches `.` or `..`, so a name that folds to one would hide all that lies below it.
    const names = segments(path).map((name) => foldName(name).replace(/^\.{0,2}$/, "_"))
    return rules.find(({ matches }) => matches(names.join("/")))?.rule
  }
}

const refuse = (path: string, why: string) => workspaceError("refused", `\`${gist(path, 200)}\` ${why}`)

/** The guard's pure part: a relative path in its plain form (`""` for the root), or why it is refused. */
export const pathRules = (denyGlobs: ReadonlyArray<string>) => {
  const denied = denyingRule(denyGlobs)
  return (path: string): Either.Either<string, WorkspaceError> => {
    if (path.length > LONGEST_PATH) return Either.left(refuse(path, "is too long. Use a shorter path."))
    if (/\p{Cc}/u.test(path)) return Either.left(refuse(path, "has a control character in it. Use another name."))
    if (/^(\/|~[\w-]*(\/|$))/.test(path) || segments(path).includes(".."))
      return Either.left(refuse(path, "is not allowed. Give a path inside the project, with no `..`."))
    const rule = denied(path)
    if (rule !== undefined) return Either.left(refuse(path, `is denied by the rule \`${rule}\`.`))
    return Either.right(segments(path).join("/"))
  }
}

export interface Admitted {
  /** As asked for, in its plain form. */
  readonly path: string
  /** Where that leads on disk. It need not exist. */
  readonly real: string
  /** Whether a symbolic link lies on the way. */
  readonly linked: boolean
}

export interface Guard {
  readonly allows: (path: string) => boolean
  readonly admit: (path: string) => Effect.Effect<Admitted, WorkspaceError>
}

/** Judges a path as it is spelt, and again by where it really leads. `privatePaths` are the bridge's own. */
export const makeGuard = Effect.fnUntraced(function* (fence: Fence, privatePaths: ReadonlyArray<string>) {
  const root = yield* onDisk(fence.root, () => realpath(fence.root))
  const spelling = pathRules(fence.denyGlobs)
  const own = fence.allowPrivate ? [] : yield* Effect.forEach(privatePaths, realLocation, { concurrency: "unbounded" })
  if (own.includes(root))
    return yield* workspaceError(
      "refused",
      "This directory holds the bridge's config, so its files stay put. Move the config elsewhere.",
    )
  const sealed = own.filter((path) => isInside(root, path))
  const rules = (asked: string) =>
    Either.filterOrLeft(
      spelling(asked),
      (path) => !sealed.some((each) => mayBeInside(each, join(root, path))),
      (path) => refuse(path, "is denied, as the bridge's config is kept there."),
    )
  const admit = Effect.fnUntraced(function* (asked: string) {
    const path = yield* rules(asked)
    const real = yield* realLocation(join(root, path))
    if (!isInside(root, real)) return yield* refuse(path, "leads outside the project, so it cannot be used.")
    yield* rules(relative(root, real))
    return { path, real, linked: real !== join(root, path) }
  })
  return { admit, allows: (path) => Either.isRight(rules(path)) } satisfies Guard
})
