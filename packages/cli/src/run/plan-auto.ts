import {
  addUsage,
  afterPlan,
  Completed,
  eventsOf,
  GO_AHEAD,
  needsGoAhead,
  type Permissions,
  type RunEvent,
  type Runner,
  type RunRequest,
  startingLevel,
} from "@untether/core"
import { Stream } from "effect"

/** Runs at the chosen permissions. At `plan-auto`, a plan that came as the answer is carried out by a second turn. */
export const runWithPermissions = (
  runner: Runner,
  request: RunRequest,
  permissions: Permissions,
): Stream.Stream<RunEvent> =>
  Stream.suspend(() => {
    let planned: Completed | undefined
    const first = Stream.map(runner.run({ ...request, level: startingLevel(permissions) }), (event) => {
      if (event._tag !== "Completed" || event.sessionId === undefined) return event
      if (!needsGoAhead(permissions, runner.capabilities, event)) return event
      planned = event
      return eventsOf(runner.id).finish("plan", { kind: "plan", text: event.answer })
    })
    const acting = ({ sessionId, usage }: Completed) =>
      Stream.map(
        runner.run({ ...request, prompt: GO_AHEAD, resume: sessionId, level: afterPlan(permissions) }),
        (event) =>
          event._tag === "Completed" ? new Completed({ ...event, usage: addUsage(usage, event.usage) }) : event,
      )
    return Stream.concat(
      first,
      Stream.suspend(() => (planned ? acting(planned) : Stream.empty)),
    )
  })
