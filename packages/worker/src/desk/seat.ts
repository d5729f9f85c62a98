// Decides what of a terminal's session reaches the phone, and when. It never answers a request by itself.

import { basename } from "node:path"
import {
  type Action,
  asksForSecret,
  Completed,
  dropOldest,
  type Events,
  eventsOf,
  failure,
  isRequest,
  isSubagents,
  isWork,
  type Reply,
  type Request,
  type RunEvent,
  type Terminal,
  withoutOutput,
} from "@untether/core"
import { gist } from "@untether/core/text"
import type { Effect } from "effect"
import { View } from "./view.ts"

const MOST_UNSEEN = 500
const MOST_REQUESTS = 50

interface Asked {
  readonly request: Request
  readonly send: (reply: Reply) => Effect.Effect<boolean>
  /** It has waited long enough for the desk. */
  ripe?: boolean
  /** The phone's reply is on its way. */
  answering?: boolean
}

interface DeskTurn {
  readonly startedAt: number
  prompt: string | undefined
  /** It exists only to hold a request that came between turns. */
  requestOnly: boolean
  /** What has happened since the person was last known to be at the desk: the latest event of each action. */
  readonly unseen: Map<string, Action>
  readonly requests: Map<string, Asked>
  view?: View | undefined
  /** The phone's prompt, if it was sent as this turn began. */
  sent?: string | undefined
  /** It is to be shown as soon as there is anything to show. */
  summoned?: boolean
  /** Its run has let go of it, so it is not announced again unasked. */
  dismissed?: boolean
  /** It has asked leave for something, and has since neither said nor done anything, nor heard from the phone. */
  stalled?: boolean
}

export interface Surroundings {
  readonly now: () => number
  readonly isAway: () => boolean
  /** A turn that began at the desk is to become a run. */
  readonly announce: (seat: Seat, view: View, turn: Pick<DeskTurn, "prompt" | "startedAt">) => void
  readonly changed: () => void
}

export class Seat {
  turn: DeskTurn | undefined
  title: string | undefined
  blocked: string | undefined
  closed = false
  /** A prompt from the phone has this session, or is about to. */
  claimed = false
  lastBegunAt = 0
  readonly events: Events
  private nextPrompt: string | undefined
  /** The phone's prompt has been sent, and its turn has not begun. */
  private expected: { readonly view: View; readonly text: string } | undefined
  /** The next turn may be the phone's, though no run waits for it. */
  private owed = false
  /** The person was last at the phone, so what the last turn left working in the background reports there. */
  private atPhone = false

  constructor(
    readonly engine: string,
    readonly terminal: Terminal,
    private readonly around: Surroundings,
  ) {
    this.events = eventsOf(engine)
    this.title = terminal.title
  }

  /** The turn that a view follows, while it does. */
  turnOf(view: View): DeskTurn | undefined {
    return this.turn?.view === view ? this.turn : undefined
  }

  isExpecting(view: View): boolean {
    return this.expected?.view === view
  }

  newView(): View {
    const view = new View(this.engine)
    view.add(this.events.started({ sessionId: this.terminal.sessionId, atDesk: true }))
    return view
  }

  /** The next turn to begin is this view's. */
  expect(view: View, text: string): void {
    this.expected = { view: view.engage(), text }
  }

  /** Ends a view, and leaves the terminal as it is. With `owed`, its prompt may yet begin a turn. */
  drop(view: View, end: Completed, owed = false): void {
    if (this.isExpecting(view)) {
      this.expected = undefined
      this.owed ||= owed
    }
    if (this.turn?.view === view) Object.assign(this.turn, { view: undefined, dismissed: end.outcome !== "done" })
    view.add(end)
    this.around.changed()
  }

  prompted(text: string): void {
    const { turn } = this
    if (text.trim() !== "") this.title = gist(text, 200)
    if (!turn || turn.requestOnly) this.nextPrompt = text
    else if (turn.prompt === undefined) this.learnPrompt(turn, text)
    this.review()
  }

  woken(): void {
    this.owed ||= this.atPhone
  }

  emit(event: RunEvent): void {
    const { turn } = this
    if (event._tag === "Started") this.begin(false)
    else if (turn && event._tag === "Completed") this.end(turn, this.asItWas(turn, event))
    else if (turn && event._tag === "Action" && !isRequest(event.detail)) this.record(turn, event)
    this.review()
  }

  ask(id: string, request: Request, send: Asked["send"]): void {
    const turn = this.turn ?? this.begin(true)
    const { requests } = turn
    turn.stalled ||= request.kind !== "question" && !isSubagents(request)
    if (!requests.has(id) && requests.size < MOST_REQUESTS) requests.set(id, { request, send })
    this.review()
  }

  ripen(id: string): void {
    const asked = this.turn?.requests.get(id)
    if (asked) asked.ripe = true
    this.review()
  }

  /** Takes a request that the phone is answering. `answered` must follow. */
  take(view: View, id: string): Asked | undefined {
    const asked = view.shown.has(id) ? this.turnOf(view)?.requests.get(id) : undefined
    if (!asked || asked.answering) return undefined
    view.engage()
    if (this.turn) this.turn.stalled = false
    return Object.assign(asked, { answering: true })
  }

  /** `used` is false if the terminal had its answer already. */
  answered(view: View, id: string, { request }: Asked, used: boolean): void {
    if (view.shown.delete(id)) view.add(this.events.finish(id, request, used))
    this.turnOf(view)?.requests.delete(id)
    this.review()
  }

  /** Unless the phone is answering it, somebody at the desk has. */
  settled(id: string): void {
    const { turn } = this
    const asked = turn?.requests.get(id)
    if (!turn || !asked || asked.answering) return
    turn.requests.delete(id)
    turn.unseen.clear()
    if (turn.view) turn.view.eager = false
    if (turn.view?.shown.delete(id)) turn.view.add(this.events.finish(id, asked.request, false))
    this.review()
  }

  block(what: string | undefined): void {
    this.blocked = what
    this.turn?.view?.add(this.blockedNotice())
    this.around.changed()
  }

  tellOfBlock(): void {
    const { turn } = this
    const view = turn?.view ?? this.newView()
    view.add(this.blockedNotice(true))
    if (turn?.view) return
    view.add(this.unsaid())
    this.around.announce(this, view, turn ?? { prompt: undefined, startedAt: this.around.now() })
  }

  isAtPhone(): boolean {
    const { turn } = this
    return (
      this.around.isAway() || (turn?.view?.eager ?? (turn && !turn.requestOnly ? turn.summoned === true : this.atPhone))
    )
  }

  /** Has the turn that is under way come to the phone, with its answer. */
  summon(): View | undefined {
    if (this.turn) this.turn.summoned = true
    this.review(true)
    return this.turn?.view
  }

  close(): void {
    const end = this.events.failed(
      failure("The terminal closed, or untether lost its link to it, before this ended. Send a message to go on."),
    )
    this.closed = true
    if (this.expected) this.drop(this.expected.view, end)
    if (this.turn) this.end(this.turn, end)
    this.around.changed()
  }

  /** Opens, fills or ends the view, as things now stand. */
  review(evenIfBare = false): void {
    const { turn } = this
    if (turn?.requestOnly && turn.requests.size === 0) this.end(turn, this.unsaid())
    else if (turn) this.show(turn, evenIfBare)
    this.around.changed()
  }

  private show(turn: DeskTurn, evenIfBare: boolean): void {
    const away = this.around.isAway()
    // Some engines tell a turn's prompt just after its start.
    const hasNews = evenIfBare || turn.prompt !== undefined || turn.unseen.size + turn.requests.size > 0
    const showable = [...turn.requests].filter(([, { request }]) => !asksForSecret(request))
    const isDue = showable.some(([, { ripe }]) => ripe) && !turn.dismissed
    const isWanted = turn.summoned || (away && !turn.dismissed)
    const view = turn.view ?? (isDue || (isWanted && hasNews) ? this.announce(turn) : undefined)
    if (!view) return
    if (turn.summoned) view.engage()
    turn.summoned = false
    for (const [id, { request, ripe, answering }] of showable)
      if ((ripe || away || view.eager) && !answering && !view.shown.has(id)) {
        view.shown.add(id)
        view.add(this.events.begin(id, request))
      }
    if (!view.wanted && !away && view.shown.size === 0) this.drop(view, this.unsaid())
  }

  private announce(turn: DeskTurn): View {
    const view = this.newView()
    view.add(...turn.unseen.values())
    if (this.blocked) view.add(this.blockedNotice())
    turn.unseen.clear()
    turn.view = view
    this.around.announce(this, view, turn)
    return view
  }

  private begin(requestOnly: boolean): DeskTurn {
    const turn: DeskTurn = this.turn ?? {
      ...{ startedAt: this.around.now(), prompt: undefined, requestOnly: true, summoned: this.atPhone },
      ...{ unseen: new Map(), requests: new Map() },
    }
    this.turn = turn
    if (requestOnly || !turn.requestOnly) return turn
    const { expected, owed, nextPrompt } = this
    Object.assign(this, { expected: undefined, owed: false, nextPrompt: undefined, lastBegunAt: this.around.now() })
    if (expected && turn.view) this.drop(turn.view, this.unsaid())
    Object.assign(turn, { requestOnly, summoned: owed, sent: expected?.text, view: expected?.view ?? turn.view })
    if (nextPrompt !== undefined) this.learnPrompt(turn, nextPrompt)
    return turn
  }

  private learnPrompt(turn: DeskTurn, text: string): void {
    turn.prompt = text
    // Somebody typed at the same moment, so the phone's prompt may be queued behind this turn.
    if (turn.sent !== undefined && !gist(text, 200).includes(gist(turn.sent, 40).replace(/…$/, ""))) this.owed = true
  }

  private record(turn: DeskTurn, action: Action): void {
    const { view, unseen, sent } = turn
    if (action.ok && (action.detail.kind === "text" || isWork(action.detail))) turn.stalled = false
    // No budget may stop what the person began at the desk.
    if (action.detail.kind === "usage" && sent === undefined) return
    view?.add(action)
    if (view) return
    const { id, detail, phase, ok } = action
    const bare = withoutOutput(detail)
    unseen.set(id, phase === "completed" ? this.events.finish(id, bare, ok) : this.events.begin(id, bare))
    dropOldest(unseen, MOST_UNSEEN)
  }

  private end(turn: DeskTurn, end: Completed): void {
    const away = this.around.isAway()
    const view =
      turn.view ?? (((away && !turn.dismissed) || turn.summoned) && !turn.requestOnly ? this.announce(turn) : undefined)
    this.turn = undefined
    this.blocked = undefined
    this.atPhone = view?.eager === true
    const subagentsGoOn = !this.closed && end.outcome !== "cancelled"
    for (const [id, asked] of turn.requests) {
      const { request, answering } = asked
      const goesOn = !answering && subagentsGoOn && isSubagents(request)
      if (goesOn) this.begin(true).requests.set(id, asked)
      // None of these was answered at the desk.
      if ((answering || goesOn || this.closed) && view?.shown.delete(id)) view.add(this.events.finish(id, request))
    }
    view?.add(view.wanted || away || turn.summoned ? end : this.unsaid())
  }

  /** Esc or No at the desk ends a turn, which some engines then tell as done. */
  private asItWas({ stalled }: DeskTurn, end: Completed): Completed {
    return stalled && end.outcome === "done" && end.answer === "" ? this.events.cancelled({ model: end.model }) : end
  }

  private blockedNotice(urgent = false): Action {
    const who = `${this.engine} in ${basename(this.terminal.cwd)}`
    const text = this.blocked ? `🖥 ${who} waits for an answer that only its terminal can give: ${this.blocked}` : ""
    return this.events.finish("blocked", { kind: "notice", text, urgent })
  }

  /** An end that the chat hears nothing of. */
  private unsaid(): Completed {
    return new Completed({ engine: this.engine, outcome: "done", answer: "", messages: [] })
  }
}
