import type { Engine } from "./engine.ts"
import type { Failure, FailureKind } from "./failure.ts"

type Subject = Pick<Engine, "title" | "capabilities">

/** The other kinds are in untether's own words, which say what to do. */
const ADVICE: Partial<Record<FailureKind, (engine: Subject) => string>> = {
  login: ({ title }) => `Sign in to ${title} on the machine that runs it, then try again.`,
  limit: () => "Try again once it has lifted or you have added credit, or use another engine.",
  network: () => "Check the connection and any proxy on the machine that runs the agent, then try again.",
  provider: () => "That usually passes within minutes, so try again.",
  "no-access": () => "Check that the account may use this model, or choose another with /model. Then try again.",
  rejected: () =>
    "Change the message or its attachment, or choose another model. If every message fails, start afresh with /new.",
  "context-full": ({ capabilities }) =>
    capabilities.compact
      ? "Shorten it with /compact and send your message again, or start afresh with /new."
      : "Start afresh with /new.",
  "session-gone": () => "Start a new session with /new.",
  "session-locked": () => "Trying again waits for it to come free. A copy keeps the conversation so far.",
  "stream-idle": () => "The reply broke off part-way. Try again, and it goes on from there.",
}

const NAMED_AT_MOST = 8

const withheldNote = (names: ReadonlyArray<string>, { title }: Subject) => {
  const shown = names.slice(0, NAMED_AT_MOST).map((name) => `\`${name}\``)
  const more = names.length > shown.length ? ` and ${names.length - shown.length} more` : ""
  return `untether withheld ${shown.join(", ")}${more} from ${title}. If it signs in that way, add the name to \`security.env_extra_allow\`.`
}

/** What a person can do about a failure, where its message does not say. */
export const adviceOn = ({ kind, withheld = [] }: Failure, engine: Subject): string =>
  [ADVICE[kind]?.(engine), withheld.length > 0 && withheldNote(withheld, engine)].filter(Boolean).join(" ")
