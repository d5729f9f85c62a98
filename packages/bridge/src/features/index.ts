import type { Feature } from "../feature.ts"
import { schedule } from "./schedule/index.ts"

/** Their hooks run in this order. */
export const FEATURES: ReadonlyArray<Feature> = [schedule]
