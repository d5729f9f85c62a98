import type { Feature } from "@untether/bridge/api"
import { Effect } from "effect"
import { exportSession } from "./export.ts"
import { stats } from "./stats.ts"

export const history: Feature = Effect.succeed({ commands: [stats, exportSession] })
