import { Effect } from "effect"
import type { Feature } from "../../feature.ts"
import { exportSession } from "./export.ts"
import { stats } from "./stats.ts"

export const history: Feature = Effect.succeed({ commands: [stats, exportSession] })
