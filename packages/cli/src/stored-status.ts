import { basename, join } from "node:path"
import { lockHolder, readStoredWork } from "@untether/bridge"
import { statePath } from "@untether/config"
import { describeEntry } from "@untether/features"
import { overviewOf } from "@untether/features/overview"
import { Clock, Effect } from "effect"
import type { Bridge } from "./worker/control.ts"

/** The status of a bridge that does not answer, from what it has left on disk. */
export const storedStatus = Effect.fnUntraced(function* (bridge: Bridge) {
  const pid = yield* lockHolder(join(bridge.folder, basename(bridge.path)))
  const work = yield* readStoredWork(statePath(bridge, ".db"))
  const now = yield* Clock.currentTimeMillis
  const overview =
    work && overviewOf({ runs: work.runs, scheduled: work.entries.map((entry) => describeEntry(entry, now)) })

  const what =
    pid === undefined
      ? `The bridge is not running on ${bridge.transport} with ${bridge.path}. Start it with \`untether\`.`
      : `The bridge (pid ${pid}) does not answer. It may be starting, waiting for the network, or an older version.`
  const stored = !work
    ? "Its database can be read once this version has started on it."
    : work.runs.length + work.entries.length > 0 &&
      "This is the work as it last stored it, without crons, loops and jobs. A run may have ended since."
  const headline = [what, stored].filter(Boolean).join("\n")
  return { state: pid === undefined ? "down" : "unresponsive", pid, headline, overview }
})
