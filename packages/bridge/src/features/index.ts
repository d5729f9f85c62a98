import type { Feature } from "../feature.ts"

/** Their hooks run in this order. */
export const FEATURES: ReadonlyArray<Feature> = []
