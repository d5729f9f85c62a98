import { createHash } from "node:crypto"

/** Stands for a value in a button's data, where the value itself may not fit. */
export const shortHash = (value: string) => createHash("sha256").update(value).digest("base64url").slice(0, 10)
