import type { Reply } from "@untether/core"

/** What the model reads in place of a tool's result, or nothing if the call may run. */
export const refusalOf = (reply: Reply | undefined): string | undefined =>
  reply?._tag === "Approve" ? undefined : declined(reply)

export const declined = (reply: Reply | undefined): string =>
  `The user declined. ${(reply?._tag === "Deny" && reply.reason) || ""}`.trim()
