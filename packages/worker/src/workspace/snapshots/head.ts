import { join } from "node:path"
import { fingerprint } from "@untether/core"
import { Head } from "@untether/machine"
import { Effect } from "effect"
import { gitIn, line } from "../git.ts"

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
