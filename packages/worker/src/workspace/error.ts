import { codeOf } from "@untether/core"
import { type WorkspaceError, workspaceError } from "@untether/machine"
import { Effect } from "effect"

const isAbsent = (error: unknown): boolean => codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR"

/** Node words these as `EACCES: permission denied, open '/whole/path'`; the middle is what a person needs. */
const plainWords = (error: unknown) =>
  (error instanceof Error ? error.message : String(error)).replace(/^E[A-Z]+: ([^,]+),.*$/s, "$1")

export const diskError = (path: string) => (error: unknown) =>
  isAbsent(error)
    ? workspaceError("missing", `\`${path}\` does not exist. Check the path.`)
    : workspaceError("failed", `\`${path}\` could not be used: ${plainWords(error)}.`)

/** A file operation whose failure is told in terms of `path`. */
export const onDisk = <A>(path: string, operation: () => Promise<A>): Effect.Effect<A, WorkspaceError> =>
  Effect.tryPromise({ try: operation, catch: diskError(path) })

/** For a promise's `catch`, where a path that is not there is an answer. */
export const unlessAbsent = (error: unknown): undefined => {
  if (!isAbsent(error)) throw error
}
