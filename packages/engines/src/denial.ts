import { PLAIN_DENIAL, type Reply } from "@untether/core"

/** What the model reads in place of the result of a call that was not approved. */
export const denialMessage = (reply?: Reply): string => {
  if (reply?._tag !== "Deny") return "The user declined."
  return !reply.reason || reply.reason === PLAIN_DENIAL ? PLAIN_DENIAL : `The user declined. ${reply.reason}`
}

/** The denial message for a reply, or nothing if the call may run. */
export const denialOf = (reply: Reply | undefined): string | undefined =>
  reply?._tag === "Approve" ? undefined : denialMessage(reply)
