import { randomBytes } from "node:crypto"
import { Effect } from "effect"
import { type Benchmark, millisOf, stepsAtBothSizes } from "../report.ts"
import { shell } from "../repository.ts"
import { makeScaleStage } from "./stage.ts"

const LOG_LINE = "\x1b[32m✓\x1b[0m src/cart.test.ts > adds an item to the cart (12 ms)\n"

const print = Effect.fnUntraced(function* (megabytes: number) {
  const { start, place, save, timed, expect } = yield* makeScaleStage()
  const cat = Effect.fnUntraced(function* (content: Uint8Array) {
    const file = yield* save(content)
    const alone = yield* millisOf(shell(`cat ${file} | cat > ${file}.copy`, place))
    return yield* timed(expect(`/sh cat ${file}`, /✓ exit 0/), alone)
  })
  yield* start
  yield* expect("/sh true", /✓ exit 0/)
  return {
    "`/sh true`": yield* timed(expect("/sh true", /✓ exit 0/)),
    "coloured log lines": yield* cat(Buffer.alloc(megabytes * 1e6, LOG_LINE)),
    "random bytes": yield* cat(randomBytes(megabytes * 1e6)),
  }
}, Effect.scoped)

export const sh: Benchmark = {
  id: "sh",
  method: "From `/sh cat` to its result. `alone` is `cat` through a pipe into a file.",
  rows: stepsAtBothSizes(10, "MB", print),
}

const listJobs = Effect.fnUntraced(function* (count: number) {
  const { start, place, timed, expect } = yield* makeScaleStage()
  const bridge = yield* start
  yield* expect(`/sh for n in $(seq ${count}); do sleep 60 & done`, /✓ exit 0/)
  const alone = yield* millisOf(shell("ps -Aww -o pid,ppid,args", place))
  const listed = yield* timed(expect("/jobs", /sleep 60/), alone)
  // Only a bridge that is stopped properly ends its jobs.
  return { "`/jobs`": listed, "stopping the bridge": { ms: yield* millisOf(bridge.stop()) } }
}, Effect.scoped)

export const jobs: Benchmark = {
  id: "jobs",
  method: "With processes that `/sh` left running. `alone` is `ps`.",
  rows: stepsAtBothSizes(50, "jobs", listJobs),
}
