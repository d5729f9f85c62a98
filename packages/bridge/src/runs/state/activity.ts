import {
  type Action,
  type ActionDetail,
  isRequest,
  OutputBudget,
  type TodoItem,
  Transcript,
  withoutOutput,
} from "@untether/core"
import { LIMITS } from "../../limits.ts"

export type Work = Extract<ActionDetail, { kind: "command" | "tool" | "search" | "files" | "subagent" }>

export interface WorkStep {
  readonly since: number
  work: Work
  state: "running" | "updated" | "done" | "failed"
}

/** The most that `max_actions` allows. */
const RECENT = 50

/** What a run has done so far, in bounded memory. It is folded in place, since a run can have 100,000 events. */
export class Activity {
  count = 0
  /** Rises with each change, which tells whoever draws it that it is out of date. */
  version = 0
  readonly first: Array<WorkStep> = []
  readonly recent: Array<WorkStep> = []
  readonly running = new Map<string, WorkStep>()
  /** The latest commands that had output. */
  readonly outputs = new OutputBudget<WorkStep>()
  /** The plans that it put to the person, by request. */
  readonly plans = new Map<string, string>()
  /** What the agent has said in the turn under way. */
  said: Pick<Transcript, "messages"> = new Transcript()
  /** Rises with each change to that. */
  wordsVersion = 0
  /** The agent is in the middle of a message. */
  writing = false
  todo: ReadonlyArray<TodoItem> = []
  notice: string | undefined
  /** The engine is waiting on its provider. */
  retrying = false
  lastSignAt = 0

  note({ id, phase, detail, ok }: Action, now: number): void {
    this.lastSignAt = now
    this.version++
    if (detail.kind === "plan") this.plans.set(id, detail.text)
    if (isRequest(detail)) return
    if (this.retrying) this.notice = undefined
    this.retrying = detail.kind === "notice" && detail.retrying === true
    switch (detail.kind) {
      case "text":
        this.wordsVersion++
        this.writing = phase !== "completed"
        return
      case "todo":
        this.todo = detail.items
        return
      case "notice":
        this.notice = detail.text
        return
      case "usage":
      case "schedule":
      case "warning":
        return
      default: {
        const step = this.running.get(id) ?? this.begin(id, detail, now)
        step.work = detail
        for (const earlier of this.outputs.note(step, detail)) earlier.work = withoutOutput(earlier.work)
        if (phase === "updated") step.state = "updated"
        if (phase !== "completed") return
        step.state = ok === false ? "failed" : "done"
        this.running.delete(id)
      }
    }
  }

  private begin(id: string, work: Work, now: number): WorkStep {
    const step: WorkStep = { since: now, work, state: "running" }
    this.running.set(id, step)
    if (this.count++ < LIMITS.actionsKeptOfRun) this.first.push(step)
    if (this.recent.push(step) > RECENT) this.recent.shift()
    return step
  }
}
