import {
  type Action,
  asksForSecret,
  dropOldest,
  type Events,
  isSubagents,
  isWork,
  type Reply,
  type Request,
  withoutOutput,
} from "@untether/core"
import { gist } from "@untether/core/text"
import type { Effect } from "effect"
import type { View } from "./view.ts"

const MOST_UNSEEN = 500
const MOST_REQUESTS = 50

export interface OpenRequest {
  readonly request: Request
  readonly send: (reply: Reply) => Effect.Effect<boolean>
  /** Nobody at the desk has answered it in time. */
  overdue?: boolean
  /** The phone's reply is on its way. */
  answering?: boolean
}

/** What is known of the turn that is under way in a terminal. */
export class DeskTurn {
  prompt: string | undefined
  /** The phone's prompt, if it was sent as this turn began. */
  sent: string | undefined
  /** The engine has begun no turn: this only holds a request that came between two. */
  requestOnly = true
  /** What has happened since the person was last known to be at the desk: the latest event of each action. */
  readonly unseen = new Map<string, Action>()
  readonly requests = new Map<string, OpenRequest>()
  view: View | undefined
  /** Its run has let go of it, so it is not announced again unasked. */
  dismissed = false
  /** It has asked for approval, and has since neither said nor done anything, nor heard from the phone. */
  stalled = false

  constructor(
    readonly startedAt: number,
    /** It is to be shown on the phone as soon as there is anything to show. */
    public forPhone: boolean,
    private readonly events: Events,
  ) {}

  /** Some engines tell a turn's prompt just after its start, so a new turn may have nothing to show. */
  get isEmpty(): boolean {
    return this.prompt === undefined && this.unseen.size + this.requests.size === 0
  }

  /** The requests that the phone may be given. */
  get showable(): ReadonlyArray<readonly [string, OpenRequest]> {
    return [...this.requests].filter(([, { request }]) => !asksForSecret(request))
  }

  /** Whether somebody typed at the moment that the phone's prompt was sent, which may then be queued behind theirs. */
  get overtookPhone(): boolean {
    const { sent, prompt = "" } = this
    return sent !== undefined && !gist(prompt, 200).includes(gist(sent, 40).replace(/…$/, ""))
  }

  ask(id: string, request: Request, send: OpenRequest["send"]): void {
    this.stalled ||= request.kind !== "question" && !isSubagents(request)
    if (!this.requests.has(id) && this.requests.size < MOST_REQUESTS) this.requests.set(id, { request, send })
  }

  /** Gives an action to the view, or keeps it for a later one. */
  record(action: Action): void {
    const { id, detail, phase, ok } = action
    if (ok && (detail.kind === "text" || isWork(detail))) this.stalled = false
    // No budget may stop what the person began at the desk.
    if (detail.kind === "usage" && this.sent === undefined) return
    this.view?.add(action)
    if (this.view) return
    const bare = withoutOutput(detail)
    this.unseen.set(id, phase === "completed" ? this.events.finish(id, bare, ok) : this.events.begin(id, bare))
    dropOldest(this.unseen, MOST_UNSEEN)
  }
}
