import { addressKey } from "@untether/chat"
import { DRAIN_FOR, drainInWords, type UnpromptedTurn } from "@untether/machine"
import { Duration, Effect, Schema, Stream } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { type MachineHandle, Machines } from "../machines/machines.ts"
import { isWaiting } from "../requests/open-request.ts"
import { laneOf } from "../routing/job.ts"
import { collection, NO_CHAT } from "../store/collection.ts"
import { Database } from "../store/database.ts"
import { Moves } from "../store/moves.ts"
import { makeExecutor } from "./execute/executor.ts"
import { RunQueue } from "./queue.ts"
import { answeredMarker } from "./state/answered-marker.ts"
import { heldIds, type RunState } from "./state/state.ts"
import { RunStore } from "./state/store.ts"
import { Input } from "./step/messages.ts"
import { CUT_OFF } from "./step/step.ts"
import { unpromptedRun } from "./unprompted.ts"
import { type LiveRun, makeWriter, report } from "./writer.ts"

const SENDS_WAIT = "2 seconds"

/** Brings stored runs to life, and lets go of them when the bridge ends. */
export class Launcher extends Effect.Service<Launcher>()("untether/Launcher", {
  scoped: Effect.gen(function* () {
    const { transaction } = yield* Database
    const store = yield* RunStore
    const queue = yield* RunQueue
    const machines = yield* Machines
    const delivery = yield* Delivery
    const moves = yield* Moves
    const executor = yield* makeExecutor
    const writer = yield* makeWriter
    /** The worker offers a turn until it is forgotten, which a crash can leave undone after its run has ended. */
    const adopted = yield* collection("adopted-turns", Schema.Null, Duration.days(30))

    const make = (state: RunState) => writer(state, state.lane ?? laneOf(state.job), executor)

    /** Takes runs along with their chats, and gives those that moved. */
    const followChats = (runs: ReadonlyArray<LiveRun>) =>
      Effect.filter(runs, (run) => {
        const chat = moves.current(run.view.job.place.at.chat)
        if (chat === run.view.job.place.at.chat) return Effect.succeed(false)
        return Effect.as(report(run, Input.ChatMoved({ chat })), true)
      })
    moves.onMove(Effect.suspend(() => Effect.map(followChats(queue.all()), (moved) => moved.forEach(executor.show))))

    /** All are in the queue before any moves, so that none overtakes a run that was under way in its lane. */
    const launch = Effect.fnUntraced(function* (runs: ReadonlyArray<LiveRun>) {
      for (const run of runs) queue.add(run)
      yield* followChats(runs)
      for (const run of runs) yield* report(run, Input.Entered())
      yield* queue.advance
      for (const run of runs) executor.show(run)
    })

    const forgetIfAnswered = Effect.fnUntraced(function* ({ job }: RunState) {
      const marker = yield* answeredMarker(job)
      if (!(yield* marker.isSet)) return false
      return yield* Effect.as(Effect.zipRight(store.remove(job.id), marker.clear), true)
    })

    /** A run that had sent no prompt starts afresh, so the session that it had opened is let go too. */
    const forgetLeftovers = Effect.fnUntraced(function* (
      { patient: { calls } }: MachineHandle,
      runs: () => ReadonlyArray<RunState>,
    ) {
      const held = yield* calls.Turns()
      const wanted = new Set(runs().flatMap(heldIds))
      const ids = held.filter((id) => !wanted.has(id))
      if (ids.length > 0) yield* calls.Forget({ ids })
    }, Effect.ignore)

    /** Takes up what the last bridge left. A turn that the worker still has is followed, and none is ever repeated. */
    const recover = Effect.gen(function* () {
      const left = yield* Effect.filter(yield* store.all, forgetIfAnswered, { negate: true })
      yield* forgetLeftovers(machines.own, () =>
        left.map((state) => (state.startedAt === undefined ? { ...state, turn: undefined } : state)),
      )
      yield* launch(left.map(make))
    })

    const adopt = Effect.fnUntraced(function* (machine: MachineHandle, turn: UnpromptedTurn) {
      const forget = machine.patient.calls.Forget({ ids: [turn.turnId] })
      const { turnId } = turn
      if (queue.get(turnId)) return
      if ((yield* adopted.get(NO_CHAT, turnId)) !== undefined) return yield* forget
      const state = yield* Effect.tapError(unpromptedRun(machine, turn), () => forget)
      const keep = transaction(Effect.zipRight(store.add(state), adopted.set(NO_CHAT, turnId, null)))
      yield* Effect.catchAllDefect(keep, Effect.logError)
      yield* launch([make(state)])
    }, Effect.catchAllCause(Effect.logError))

    /** Another machine is recovered when it is first up, so that start-up waits for none. */
    const attend = Effect.fnUntraced(function* (machine: MachineHandle) {
      if (machine !== machines.own) {
        yield* forgetLeftovers(machine, () => queue.withFinished().map(({ view }) => view.status))
        yield* queue.open(machine.name)
      }
      yield* Effect.ignore(Stream.runForEach(machine.patient.calls.Watch(), (turn) => adopt(machine, turn)))
    })

    const followLinks = Stream.runForEach(machines.changes, () => {
      for (const run of queue.all()) run.touch()
      return queue.advance
    })

    const isAway = ({ view }: LiveRun) => machines.isAway(view.job)
    const untilLeftOrAway = (run: LiveRun) =>
      Effect.race(Effect.interruptible(queue.untilLeft(run)), Effect.interruptible(machines.until(() => isAway(run))))

    /** Lets the runs under way finish, for a while. What is queued, on a machine that is away or in a terminal stays stored. */
    const drain = Effect.fnUntraced(function* (announcement: string, time = DRAIN_FOR) {
      const active = (yield* queue.close).filter(
        (run) => !isAway(run) && !(run.view.unprompted && run.view.status.atDesk),
      )
      const places = new Map(active.map(({ view: { job } }) => [addressKey(job.place.at), job.place.at]))
      const notice = `${announcement} The running turn has ${drainInWords(time)} to finish, and new messages are kept.`
      yield* Effect.forEach(places.values(), (at) => delivery.say(at, notice, { silent: true, ephemeral: true }))
      const ended = Effect.forEach(active, untilLeftOrAway)
      yield* Effect.timeoutOption(ended, time)
      for (const run of active)
        if (!isAway(run) && !run.view.status.atDesk) yield* report(run, Input.Stopped({ reason: CUT_OFF }))
      yield* Effect.timeoutOption(ended, "10 seconds")
    })

    /** Leaves the runs with the worker. It waits only for messages that are on their way, whose ids must be stored. */
    const handOver = Effect.gen(function* () {
      yield* executor.suspend
      const active = yield* queue.close
      const atRest = (run: LiveRun) =>
        run.view.status.phase === "finished"
          ? untilLeftOrAway(run)
          : run.view.until(
              ({ messageId, requests }) =>
                messageId && requests.every((open) => !isWaiting(open) || open.messageIds.length > 0),
            )
      yield* Effect.timeoutOption(Effect.forEach(new Set([...active, ...queue.all()]), atRest), SENDS_WAIT)
    })

    return {
      make,
      launch,
      recover,
      /** Follows each machine's link, and gives each turn that an engine starts by itself a run of its own. */
      attendMachines: Effect.all([machines.onEach(attend), followLinks], { concurrency: 2 }),
      drain,
      handOver,
    }
  }),
}) {}
