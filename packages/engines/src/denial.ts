import type { Reply } from "@untether/core"

/** What the model reads in place of the result of a call that was not approved. */
export const denialMessage = (reply?: Reply): string =>
  `The user declined. ${(reply?._tag === "Deny" && reply.reason) || ""}`.trim()

/** The denial message for a reply, or nothing if the call may run. */
export const denialOf = (reply: Reply | undefined): string | undefined =>
  reply?._tag === "Approve" ? undefined : denialMessage(reply)
