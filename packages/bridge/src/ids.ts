import { randomBytes } from "node:crypto"

/** Unguessable, and short enough for a button's data. */
export const newId = (): string => randomBytes(9).toString("base64url")
