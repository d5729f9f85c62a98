import { describeWork } from "@untether/bridge"
import { cleanText } from "@untether/chat"
import {
  type Action,
  adviceOn,
  type Completed,
  type Engine,
  isDraft,
  type Permissions,
  type RunEvent,
  textIn,
} from "@untether/core"
import { describeRequest } from "./requests.ts"

const DRAFT_GROWTH = 1.1

/** Each event of a message repeats all of it, so a draft passes only once it has grown by a tenth. */
export const makeDraftFilter = () => {
  let passed = 0
  return (event: RunEvent): boolean => {
    const length = isDraft(event) ? (textIn(event)?.length ?? 0) : 0
    if (length > passed && length < passed * DRAFT_GROWTH) return false
    passed = length
    return true
  }
}

/** The line of progress for an action, if it deserves one. */
export const progressLine = (
  { phase, detail, ok }: Action,
  directory: string,
  permissions: Permissions,
): string | undefined => {
  if (phase === "updated") return undefined
  switch (detail.kind) {
    case "command":
    case "tool":
    case "search":
    case "files":
    case "subagent":
      return cleanText(
        `${phase === "started" ? "▸" : ok === false ? "✗" : "✓"} ${describeWork(detail, directory).text}`,
      )
    // At any other level it was shown when it was asked about.
    case "plan":
      return permissions === "plan-auto" && phase === "completed" ? describeRequest(detail) : undefined
    case "notice":
    case "warning":
      return phase === "completed" ? cleanText(`! ${detail.text}`) : undefined
  }
}

export const failureLines = ({ failure }: Completed, engine: Engine): string =>
  failure ? cleanText(`${failure.message}\n${adviceOn(failure, engine)}`.trimEnd()) : ""

export const closingLine = ({ outcome, sessionId }: Completed, { id, resume }: Engine): string =>
  cleanText([outcome, id, ...(sessionId ? [resume?.line(sessionId) ?? `session ${sessionId}`] : [])].join(" · "))
