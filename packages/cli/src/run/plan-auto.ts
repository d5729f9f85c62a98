import {
  Action,
  addUsage,
  afterPlan,
  Completed,
  eventsOf,
  GO_AHEAD,
  needsGoAhead,
  notRepeatedIn,
  type Permissions,
  type RunEvent,
  type Runner,
  type RunRequest,
  startingLevel,
  withoutRepeats,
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
    const acting = (plan: Completed) =>
      Stream.map(
        runner.run({ ...request, prompt: GO_AHEAD, resume: plan.sessionId, level: afterPlan(permissions) }),
        (event) => {
          if (event._tag === "Started") return event
          // Each turn numbers its actions afresh.
          if (event._tag === "Action")
            return new Action({ ...event, id: `acting-${event.id}` }, { disableValidation: true })
          const messages = withoutRepeats([
            ...notRepeatedIn(plan.answer, plan.messages ?? []),
            ...(event.messages ?? []),
          ])
          return new Completed({
            ...event,
            messages,
            usage: event.usage ? addUsage(plan.usage, event.usage) : plan.usage,
          })
        },
      )
    return Stream.concat(
      first,
      Stream.suspend(() => (planned ? acting(planned) : Stream.empty)),
    )
  })
