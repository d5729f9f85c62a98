import {
  type Action,
  isRequest,
  isWork,
  type Level,
  type Prompt,
  type RunEvent,
  type Session,
  Waitable,
  type WriteHold,
} from "@untether/core"
import type { JournalEntry, Limit, TurnStart, UnpromptedTurn } from "@untether/machine"
import { Journal } from "./journal.ts"

export interface TurnStatus {
  /** Set from when it has a session until it has ended. */
  readonly session?: Pick<Session, "respond" | "steer" | "setLevel"> | undefined
  readonly prompt?: Prompt | undefined
  /** Set once it may write, or has ended. */
  readonly start?: TurnStart
  /** The engine has begun it. */
  readonly begun?: boolean
  readonly stopping?: boolean
  /** The engine has been asked to stop. */
  readonly interrupted?: boolean
  readonly limit?: Limit | undefined
  readonly ended?: boolean
}

/** One turn, from its opening until the bridge has forgotten it. */
export class Turn {
  readonly journal: Journal
  readonly status: Waitable<TurnStatus>
  /** What its session runs at. An approved plan changes it mid-turn. */
  level: Level = "plan"
  sessionId: string | undefined
  model: string | undefined
  lastSignAt = 0
  /** It has used a tool, so it may have changed files. */
  worked = false
  /** What its writes wait for, if its prompt went ahead of its first snapshot. */
  hold: WriteHold | undefined
  /** Whether they do. `bypassed`: a write that was `begun` before the snapshot has ended, and none has come to `hold`. */
  gate: "unused" | "begun" | "used" | "bypassed" | undefined
  /** It runs in a terminal, which is not ours to limit, or to tidy up after. */
  atDesk = false
  /** The engine is waiting on its provider. */
  retrying = false
  /** The requests that are open, by id. */
  readonly requests = new Map<string, Action["detail"]["kind"]>()

  constructor(
    readonly id: string,
    readonly cwd: string,
    readonly unprompted?: UnpromptedTurn,
    /** For a turn that ended under an earlier worker. */
    entries?: ReadonlyArray<JournalEntry>,
  ) {
    this.journal = new Journal(entries)
    this.status = new Waitable<TurnStatus>({ ended: this.journal.ended })
  }

  update(change: TurnStatus): void {
    this.status.set({ ...this.status.value, ...change })
  }

  /** Closes a request that is being answered, and gives its kind if it was open. */
  takeRequest(id: string): Action["detail"]["kind"] | undefined {
    const kind = this.requests.get(id)
    this.requests.delete(id)
    return kind
  }

  /** Waits until it has been given one. */
  get prompt() {
    return this.status.until(({ prompt }) => prompt)
  }

  /** The first prompt is the one that counts. */
  give(prompt: Prompt): void {
    if (!this.status.value.ended && !this.status.value.prompt) this.update({ prompt })
  }

  /** The first reason is the one that counts. */
  stop(limit?: Limit): void {
    if (!this.status.value.stopping) this.update({ stopping: true, limit })
  }

  record(event: RunEvent, now: number): void {
    this.lastSignAt = now
    if (event._tag === "Action") this.note(event)
    else {
      this.sessionId = event.sessionId ?? this.sessionId
      this.model = event.model ?? this.model
    }
    if (event._tag === "Started") this.update({ begun: true })
    // The end is written once the session has been let go, so that whoever reads it finds the session free.
    if (event._tag !== "Completed") this.journal.append(event)
  }

  private note({ id, phase, detail, ok }: Action): void {
    this.worked ||= isWork(detail)
    if (detail.kind === "command" || detail.kind === "files") {
      if (this.gate === "unused" && !this.status.value.start) this.gate = "begun"
      if (this.gate === "begun" && ok === true) this.gate = "bypassed"
    }
    this.retrying = detail.kind === "notice" && detail.retrying === true
    if (!isRequest(detail)) return
    if (phase === "completed") this.requests.delete(id)
    else this.requests.set(id, detail.kind)
  }
}
