import type { Feature } from "@untether/bridge/api"
import { auth } from "./auth/index.ts"
import { files } from "./files/index.ts"
import { git } from "./git/index.ts"
import { history } from "./history/index.ts"
import { limit } from "./limit/index.ts"
import { loop } from "./loop/index.ts"
import { budget } from "./money/budget.ts"
import { overage } from "./money/overage.ts"
import { usage } from "./money/usage.ts"
import { projects } from "./projects/index.ts"
import { pythonState } from "./python-state/index.ts"
import { review } from "./review/index.ts"
import { schedule } from "./schedule/index.ts"
import { sessions } from "./sessions/index.ts"
import { shell } from "./shell/index.ts"
import { triggers } from "./triggers/index.ts"
import { voice } from "./voice/index.ts"

/** Their hooks run in this order. */
export const FEATURES: ReadonlyArray<Feature> = [
  voice,
  files,
  pythonState,
  budget,
  usage,
  overage,
  history,
  auth,
  schedule,
  triggers,
  loop,
  review,
  git,
  sessions,
  projects,
  shell,
  limit,
]
