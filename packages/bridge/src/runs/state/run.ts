import type { Failure, Session, Usage } from "@untether/core"
import { Effect } from "effect"
import type { Job, Reached } from "../../routing/job.ts"
import type { Resolved } from "../../settings/resolve.ts"
import type { Outcome } from "../../store/history.ts"
import type { Origin } from "../../store/origins.ts"
import { Activity } from "./activity.ts"

/** Why a run was told to stop, as its last message will say. */
export interface Stop {
  readonly outcome: Exclude<Outcome, "done">
  readonly note?: string | undefined
}

export interface Result {
  readonly outcome: Outcome
  readonly answer: string
  readonly failure?: Failure | undefined
  /** A word from the bridge on how it ended. */
  readonly note?: string | undefined
  readonly usage?: Usage | undefined
}

export const CANCELLED: Result = { outcome: "cancelled", answer: "" }

export const OVER_BUDGET: Stop = { outcome: "cancelled", note: "It was stopped at the budget's limit." }

export interface Status extends Reached {
  readonly job: Job
  readonly phase: "queued" | "starting" | "working" | "finished"
  /** Why it is not moving, when that is more than the queue. */
  readonly holdUp?: string | undefined
  /** Shown for as long as it is queued. */
  readonly remark?: string | undefined
  readonly settings?: Resolved | undefined
  readonly model?: string | undefined
  /** The session that it set out to continue. */
  readonly resumes?: string | undefined
  /** Set while its turn is under way. */
  readonly session?: Session | undefined
  readonly stop?: Stop | undefined
  /** Forwards from its sender belong to it until then. */
  readonly openUntil?: number | undefined
  /** Forwards have begun to come, so it waits until then for the rest. */
  readonly notBefore?: number | undefined
  /** Its owner has started afresh, so its session must not become the stored one. */
  readonly detached?: boolean | undefined
  readonly wantsToSteer?: boolean | undefined
}

/** One job from the queue to its last message, or a turn that an engine started by itself. */
export class Run {
  readonly activity = new Activity()
  private readonly listeners = new Set<() => void>()

  constructor(
    readonly lane: string,
    private current: Status,
    readonly unprompted = false,
  ) {}

  get status(): Status {
    return this.current
  }

  get job(): Job {
    return this.current.job
  }

  /** What people are told. */
  get state() {
    const { phase } = this.current
    return phase === "working" && this.activity.waitingOn.size > 0 ? "waiting" : phase
  }

  get origin(): Origin {
    const { id: runId, engine, project, branch } = this.job
    return { runId, engine, project, branch, sessionId: this.current.sessionId }
  }

  update(change: Partial<Status> = {}): void {
    this.current = { ...this.current, ...change }
    for (const listener of this.listeners) listener()
  }

  /** The first reason given is the one that counts. */
  stop(reason: Stop): void {
    this.update({ stop: this.current.stop ?? reason })
  }

  /** Waits until the condition holds, looking again after each `update`. */
  until(condition: (status: Status) => unknown): Effect.Effect<void> {
    return Effect.async((resume) => {
      const forget = () => void this.listeners.delete(look)
      const look = () => {
        if (!condition(this.current)) return
        forget()
        // Later, so that whoever made the change finishes making it first.
        resume(Effect.yieldNow())
      }
      this.listeners.add(look)
      look()
      return Effect.sync(forget)
    })
  }
}

/** Gives up, with `undefined`, when the run is told to stop. */
export const unlessStopped =
  (run: Run) =>
  <A, E, R>(effect: Effect.Effect<A, E, R>): Effect.Effect<A | undefined, E, R> =>
    Effect.raceFirst(
      effect,
      Effect.as(
        run.until(({ stop }) => stop),
        undefined,
      ),
    )
