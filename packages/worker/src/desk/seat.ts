import { basename } from "node:path"
import {
  type Action,
  Completed,
  type Events,
  eventsOf,
  failure,
  isRequest,
  isSubagents,
  type Request,
  type RunEvent,
  type Terminal,
} from "@untether/core"
import { gist } from "@untether/core/text"
import { DeskTurn, type OpenRequest } from "./desk-turn.ts"
import { View } from "./view.ts"

export interface SeatHost {
  readonly now: () => number
  readonly isAway: () => boolean
  /** A turn that began at the desk is to become a run. */
  readonly announce: (seat: Seat, view: View, turn: Pick<DeskTurn, "prompt" | "startedAt">) => void
  readonly changed: () => void
}

/**
 * One session that is open in a terminal. It decides what of that reaches the phone, and when, and never answers a
 * request by itself.
 */
export class Seat {
  turn: DeskTurn | undefined
  title: string | undefined
  /** The dialog that it shows, which only the terminal can answer. */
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
  private nextIsForPhone = false
  /** The person was last at the phone, so what the last turn left working in the background reports there. */
  private atPhone = false

  constructor(
    readonly engine: string,
    readonly terminal: Terminal,
    private readonly host: SeatHost,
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

  /** Ends a view, and leaves the terminal as it is. With `mayYetBegin`, its prompt may still begin a turn. */
  drop(view: View, end: Completed, mayYetBegin = false): void {
    if (this.isExpecting(view)) {
      this.expected = undefined
      this.nextIsForPhone ||= mayYetBegin
    }
    if (this.turn?.view === view) Object.assign(this.turn, { view: undefined, dismissed: end.outcome !== "done" })
    view.add(end)
    this.host.changed()
  }

  prompted(text: string): void {
    const { turn } = this
    if (text.trim() !== "") this.title = gist(text, 200)
    if (!turn || turn.requestOnly) this.nextPrompt = text
    else if (turn.prompt === undefined) this.learnPrompt(turn, text)
    this.review()
  }

  woken(): void {
    this.nextIsForPhone ||= this.atPhone
  }

  emit(event: RunEvent): void {
    const { turn } = this
    if (event._tag === "Started") this.begin(false)
    else if (turn && event._tag === "Completed") this.end(turn, this.correctOutcome(turn, event))
    else if (turn && event._tag === "Action" && !isRequest(event.detail)) turn.record(event)
    this.review()
  }

  ask(id: string, request: Request, send: OpenRequest["send"]): void {
    const turn = this.turn ?? this.begin(true)
    turn.ask(id, request, send)
    this.review()
  }

  markOverdue(id: string): void {
    const asked = this.turn?.requests.get(id)
    if (asked) asked.overdue = true
    this.review()
  }

  /** Takes a request that the phone is answering. `answered` must follow. */
  take(view: View, id: string): OpenRequest | undefined {
    const asked = view.shown.has(id) ? this.turnOf(view)?.requests.get(id) : undefined
    if (!asked || asked.answering) return undefined
    view.engage()
    if (this.turn) this.turn.stalled = false
    return Object.assign(asked, { answering: true })
  }

  /** `used` is false if the terminal had its answer already. */
  answered(view: View, id: string, { request }: OpenRequest, used: boolean): void {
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
    this.host.changed()
  }

  tellOfBlock(): void {
    const { turn } = this
    const view = turn?.view ?? this.newView()
    view.add(this.blockedNotice(true))
    if (turn?.view) return
    view.add(this.silentEnd())
    this.host.announce(this, view, turn ?? { prompt: undefined, startedAt: this.host.now() })
  }

  isAtPhone(): boolean {
    const { turn } = this
    return this.host.isAway() || (turn?.view?.eager ?? (turn && !turn.requestOnly ? turn.forPhone : this.atPhone))
  }

  /** Brings the turn that is under way to the phone, with its answer. */
  bringToPhone(): View | undefined {
    if (this.turn) this.turn.forPhone = true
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
    this.host.changed()
  }

  /** Opens, fills or ends the view, as things now stand. */
  review(evenIfEmpty = false): void {
    const { turn } = this
    if (turn?.requestOnly && turn.requests.size === 0) this.end(turn, this.silentEnd())
    else if (turn) this.show(turn, evenIfEmpty)
    this.host.changed()
  }

  private show(turn: DeskTurn, evenIfEmpty: boolean): void {
    const away = this.host.isAway()
    const hasNews = evenIfEmpty || !turn.isEmpty
    const { showable } = turn
    const isDue = showable.some(([, { overdue }]) => overdue) && !turn.dismissed
    const isWanted = turn.forPhone || (away && !turn.dismissed)
    const view = turn.view ?? (isDue || (isWanted && hasNews) ? this.announce(turn) : undefined)
    if (!view) return
    if (turn.forPhone) view.engage()
    turn.forPhone = false
    for (const [id, { request, overdue, answering }] of showable)
      if ((overdue || away || view.eager) && !answering && !view.shown.has(id)) {
        view.shown.add(id)
        view.add(this.events.begin(id, request))
      }
    if (!view.wanted && !away && view.shown.size === 0) this.drop(view, this.silentEnd())
  }

  private announce(turn: DeskTurn): View {
    const view = this.newView()
    view.add(...turn.unseen.values())
    if (this.blocked) view.add(this.blockedNotice())
    turn.unseen.clear()
    turn.view = view
    this.host.announce(this, view, turn)
    return view
  }

  private begin(requestOnly: boolean): DeskTurn {
    const turn = this.turn ?? new DeskTurn(this.host.now(), this.atPhone, this.events)
    this.turn = turn
    if (requestOnly || !turn.requestOnly) return turn
    const { expected, nextIsForPhone, nextPrompt } = this
    this.expected = this.nextPrompt = undefined
    this.nextIsForPhone = false
    this.lastBegunAt = this.host.now()
    if (expected && turn.view) this.drop(turn.view, this.silentEnd())
    turn.requestOnly = false
    turn.forPhone = nextIsForPhone
    turn.sent = expected?.text
    turn.view = expected?.view ?? turn.view
    if (nextPrompt !== undefined) this.learnPrompt(turn, nextPrompt)
    return turn
  }

  private learnPrompt(turn: DeskTurn, text: string): void {
    turn.prompt = text
    this.nextIsForPhone ||= turn.overtookPhone
  }

  private end(turn: DeskTurn, end: Completed): void {
    const away = this.host.isAway()
    const view =
      turn.view ?? (((away && !turn.dismissed) || turn.forPhone) && !turn.requestOnly ? this.announce(turn) : undefined)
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
    view?.add(view.wanted || away || turn.forPhone ? end : this.silentEnd())
  }

  /** Esc or No at the desk ends a turn, which some engines then tell as done. */
  private correctOutcome({ stalled }: DeskTurn, end: Completed): Completed {
    return stalled && end.outcome === "done" && end.answer === "" ? this.events.cancelled({ model: end.model }) : end
  }

  private blockedNotice(urgent = false): Action {
    const who = `${this.engine} in ${basename(this.terminal.cwd)}`
    const text = this.blocked ? `🖥 ${who} waits for an answer that only its terminal can give: ${this.blocked}` : ""
    return this.events.finish("blocked", { kind: "notice", text, urgent })
  }

  /** An end that the chat hears nothing of. */
  private silentEnd(): Completed {
    return new Completed({ engine: this.engine, outcome: "done", answer: "", messages: [] })
  }
}
