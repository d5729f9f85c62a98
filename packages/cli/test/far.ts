import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { fileURLToPath } from "node:url"
import { BUNDLE_NAME } from "@untether/machine/links"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { Effect, Either } from "effect"
import { afterAll, beforeAll } from "vitest"
import { bundleRemoteWorker } from "../../../scripts/bundle.mjs"

/** Builds the bundle before a file's tests, and gives its path. */
export const useBundle = () => {
  const folder = mkdtempSync(join(tmpdir(), "untether-bundle-"))
  beforeAll(() => bundleRemoteWorker(folder, fileURLToPath(new URL("far-worker.ts", import.meta.url))), 120_000)
  afterAll(() => rmSync(folder, { recursive: true }))
  return join(folder, BUNDLE_NAME)
}

/** Another machine: a home of its own, which `exec` reaches with none of this environment. */
export const makeFar = Effect.fnUntraced(function* (env: Record<string, string> = {}) {
  const home = join(yield* scratchFolder, "it's $far")
  const remote = join(home, ".untether/remote")
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(home, path)), { recursive: true })
    writeFileSync(join(home, path), text, { mode: 0o700 })
    return join(home, path)
  }
  const gate = write("gate", '#!/bin/sh\n[ -e "$0.shut" ] && { echo no route >&2; exit 1; }\nexec env -i "$@"\n')
  const files = () => (existsSync(remote) ? readdirSync(remote, { recursive: true }).map(String) : [])
  const pids = (ending: string) =>
    files().flatMap((name) => (name.endsWith(ending) && Number(readFileSync(join(remote, name), "utf8"))) || [])
  const signal = (ending: string, name: NodeJS.Signals) => {
    for (const pid of pids(ending)) Either.try(() => process.kill(pid, name))
  }
  yield* Effect.addFinalizer(() => Effect.sync(() => signal(".lock", "SIGKILL")))
  const variables = { HOME: home, PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, ...env }
  return {
    ...{ home, remote, write, files },
    exec: [gate, ...Object.entries(variables).map((pair) => pair.join("="))],
    workers: () => pids(".lock"),
    relays: () => pids("relay.pid"),
    freeze: () => signal("relay.pid", "SIGSTOP"),
    cut: () => {
      write("gate.shut", "")
      signal("relay.pid", "SIGKILL")
    },
    mend: () => rmSync(`${gate}.shut`),
  }
})
