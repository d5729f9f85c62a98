import { join } from "node:path"
import { fingerprint } from "@untether/core"
import { Effect, Schema } from "effect"
import { gitIn, line } from "../git.ts"

/** A repository with no commit has neither, and a detached `HEAD` has no branch. */
export const Head = Schema.Struct({ commit: Schema.optional(Schema.String), branch: Schema.optional(Schema.String) })
export type Head = typeof Head.Type

export interface HeadReading {
  readonly head: Head
  /** The files that git read it from, and their fingerprint then. */
  readonly files: ReadonlyArray<string>
  readonly mark: string
}

const QUERY = ["--path-format=absolute", "--git-dir", "--git-common-dir", "HEAD", "--symbolic-full-name", "HEAD", "--"]

/** Given the last reading, it starts git only if `HEAD` may have moved since. */
export const readHead = Effect.fnUntraced(function* (directory: string, last?: HeadReading) {
  if (last?.head.commit && last.mark === (yield* fingerprint(last.files))) return last
  const output = line(yield* gitIn(directory)(["rev-parse", ...QUERY], { accept: [128] }))
  const [own = "", common = "", hash = "", ref = ""] = output.split("\n")
  const head = Head.make({ commit: /^[\da-f]{40,}$/.exec(hash)?.[0], branch: /^refs\/heads\/(.+)/.exec(ref)?.[1] })
  const files = [own, common].flatMap((folder) =>
    ["HEAD", ref, "packed-refs", "reftable/tables.list"].map((name) => join(folder, name)),
  )
  return { head, files, mark: yield* fingerprint(files) } satisfies HeadReading
})

export const headOf = (directory: string) => Effect.map(readHead(directory), ({ head }) => head)
