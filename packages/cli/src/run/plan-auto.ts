import { addUsage, afterPlan, GO_AHEAD } from "@untether/bridge"
import { Completed, eventsOf, type RunEvent, type Runner, type RunRequest } from "@untether/core"
import { Stream } from "effect"

/** `plan-auto` on an engine that makes no plan request: its answer is the plan, and a second turn carries that out. */
export const planThenAct = (runner: Runner, request: RunRequest): Stream.Stream<RunEvent> =>
  Stream.suspend(() => {
    let planned: Completed | undefined
    const planning = Stream.map(runner.run({ ...request, level: "plan" }), (event) => {
      if (event._tag !== "Completed" || event.outcome !== "done" || event.sessionId === undefined) return event
      planned = event
      return eventsOf(runner.id).finish("plan", { kind: "plan", text: event.answer })
    })
    const acting = ({ sessionId, usage }: Completed) =>
      Stream.map(
        runner.run({ ...request, prompt: GO_AHEAD, resume: sessionId, level: afterPlan("plan-auto") }),
        (event) =>
          event._tag === "Completed" ? new Completed({ ...event, usage: addUsage(usage, event.usage) }) : event,
      )
    return Stream.concat(
      planning,
      Stream.suspend(() => (planned ? acting(planned) : Stream.empty)),
    )
  })
