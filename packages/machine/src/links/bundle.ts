import { createHash } from "node:crypto"
import { readFile } from "node:fs/promises"
import { promisify } from "node:util"
import { gzip } from "node:zlib"
import { Effect } from "effect"
import { Outage } from "./outage.ts"

/** The one file that another machine runs, as both relay and worker. */
export interface Bundle {
  readonly hash: string
  readonly gzipped: Uint8Array
}

export const readBundle = (path: string | URL): Effect.Effect<Bundle, Outage> =>
  Effect.tryPromise({
    try: async () => {
      const code = await readFile(path)
      return { hash: createHash("sha256").update(code).digest("hex"), gzipped: await promisify(gzip)(code) }
    },
    catch: (error) =>
      new Outage({ message: `The worker to send cannot be read (${error}). Install untether again, then restart it.` }),
  })
