import {
  Database,
  Delivery,
  editGap,
  Machines,
  Moves,
  type OutgoingMessage,
  onMachine,
  origins,
  Router,
  Setup,
  tenantOf,
} from "@untether/bridge/api"
import { rich, sentence, Transport } from "@untether/chat"
import { Configuration } from "@untether/config"
import { describeCause } from "@untether/core"
import type { ShellEnd, ShellState } from "@untether/machine"
import { Cause, Effect, Fiber } from "effect"
import { makeCancels } from "../cancels.ts"
import { fitsMessage, makePresentable, outputFile } from "../output/show.ts"
import { describeFolder } from "../where.ts"
import { type ShellRun, shellRecords } from "./records.ts"
import { forAgent, liveContent, logCaption, resultBody, type Shown } from "./view.ts"

/** A command that ends within this gets one message, with no live one before it. */
const QUICK_MS = 700

export const shownAs = Effect.fnUntraced(function* ({ id, command, origin }: ShellRun) {
  const config = yield* (yield* Configuration).current
  const context = describeFolder(config, origin)
  return { id, command, where: context && `${context}${onMachine(config, origin)}` } satisfies Shown
})

/** Starts commands in the worker, shows their output as it comes, and reports their ends. */
export const makeFollower = Effect.fnUntraced(function* (
  onLeftRunning: (id: string, origin: ShellRun["origin"]) => Effect.Effect<void>,
) {
  const machines = yield* Machines
  /** A command goes on while its machine is away, and is caught up with. */
  const callsFor = ({ origin }: ShellRun) => machines.on(origin).patient.calls
  const delivery = yield* Delivery
  const transport = yield* Transport
  const configuration = yield* Configuration
  const { transaction } = yield* Database
  const { running, results } = yield* shellRecords
  const told = yield* origins
  const presentable = yield* makePresentable
  const moves = yield* Moves
  /** A group can get a new id while a command runs, and its records go with it. */
  const chatOf = ({ place }: ShellRun) => moves.current(place.at.chat)

  const cancels = yield* makeCancels
  const stop = (run: ShellRun) => callsFor(run).StopShell({ id: run.id })
  const stopIfCancelled = (run: ShellRun) => cancels.sendAgain(run.id, stop(run))

  const readLog = Effect.fnUntraced(function* (run: ShellRun) {
    const pieces: Array<Uint8Array> = []
    for (let offset = 0; ; ) {
      const piece = yield* callsFor(run).ReadShellLog({ id: run.id, offset })
      if (piece.length === 0) return Buffer.concat(pieces).toString()
      pieces.push(piece)
      offset += piece.length
    }
  })

  /** Keeps one message up to date until the command ends. Gives its last state, and the id of that message. */
  const showLive = Effect.fnUntraced(function* (run: ShellRun) {
    const { id, place, replyTo, origin } = run
    let { messageId } = run
    let shown = { output: "", millis: Number.NEGATIVE_INFINITY }
    let ended = false
    let drawing: Fiber.RuntimeFiber<void> | undefined

    const draw = Effect.fnUntraced(function* (state: ShellState, heartbeatMs: number, away?: string) {
      const { latest = "", millis = 0 } = state
      const output = yield* presentable(latest)
      if (output === shown.output && millis - shown.millis < heartbeatMs) return
      const content = liveContent(yield* shownAs(run), state, output, away)
      if (messageId !== undefined) yield* transport.edit(chatOf(run), messageId, content, "progress")
      else {
        const options = { priority: "feedback", replyTo, silent: true, wanted: () => !ended } as const
        messageId = yield* transport.send(place.at, content, options)
        yield* transaction(
          Effect.all([running.set(chatOf(run), id, { ...run, messageId }), told.set(chatOf(run), messageId, origin)]),
        )
      }
      shown = { output, millis: away === undefined ? millis : Number.NEGATIVE_INFINITY }
    }, Effect.ignore)

    const catchUp = Effect.fnUntraced(function* (last: ShellState) {
      if (drawing) yield* drawing.await
      if (machines.isAway(origin)) yield* draw(last, 0, origin.machine)
      yield* stopIfCancelled(run)
      return yield* callsFor(run).ShellState({ id, waitMillis: 0 })
    })

    let state: ShellState = { bytes: 0 }
    for (let waitMillis = QUICK_MS; ; ) {
      state = yield* Effect.orElse(machines.on(origin).calls.ShellState({ id, waitMillis }), () => catchUp(state))
      if (state.end) {
        ended = true
        // A message that is on its way has to be known, to be replaced. An edit that waits is not worth waiting for.
        if (drawing) yield* messageId === undefined ? drawing.await : Fiber.interrupt(drawing)
        return { state, end: state.end, messageId }
      }
      const { min_render_interval: least, heartbeat_interval: heartbeat } = (yield* configuration.current).progress
      if (drawing?.unsafePoll() !== null) drawing = yield* Effect.fork(draw(state, heartbeat * 1000))
      waitMillis = editGap(Math.max(least, 0.1), state.millis ?? 0) * 1000
    }
  })

  const report = Effect.fnUntraced(function* (run: ShellRun, end: ShellEnd, state: ShellState) {
    const { id, place, replyTo, origin, messageId } = run
    const raw = state.bytes === 0 ? "" : yield* Effect.catchAll(readLog(run), ({ message }) => Effect.succeed(message))
    const output = yield* presentable(raw)
    const envelope = { to: place.at, replyTo, origin }
    const inPlace = end._tag === "Cancelled" || !(yield* Setup).finalNotify
    const body = resultBody(yield* shownAs(run), end, state, output)
    const messages: Array<OutgoingMessage> = [{ ...envelope, body, [inPlace ? "edits" : "replaces"]: messageId }]
    if (!fitsMessage(output)) {
      const attached = yield* Effect.match(outputFile("output.txt", output), {
        onSuccess: (file) => ({ body: rich(logCaption(state)), file }),
        onFailure: ({ message }) => ({ body: sentence(`⚠️ ${message}`) }),
      })
      messages.push({ ...envelope, ...attached, silent: true })
    }
    const keep = results.set(chatOf(run), id, forAgent(run.command, end, output))
    yield* transaction(Effect.all([delivery.post(...messages), keep, running.remove(chatOf(run), id)]))
  })

  const follow = Effect.fnUntraced(function* (run: ShellRun) {
    const { state, end, messageId } = yield* showLive(run)
    yield* report({ ...run, messageId }, end, state)
    if (state.leftRunning) yield* onLeftRunning(run.id, run.origin)
  })

  const reportingFailure = <E, R>(run: ShellRun, work: Effect.Effect<void, E, R>) => {
    const { id, place, replyTo } = run
    const tell = Effect.fnUntraced(function* (cause: Cause.Cause<E>) {
      if (Cause.isDie(cause)) yield* Effect.logError(cause)
      // Nothing can be left to stop if it could not even be started for want of its machine.
      if (!machines.isAway(run.origin)) yield* Effect.ignore(stop(run))
      const replaces = (yield* running.get(chatOf(run), id))?.messageId
      const say = delivery.say(place.at, sentence(`⚠️ ${describeCause(cause)}`), { replyTo, replaces })
      yield* transaction(Effect.zipRight(say, running.remove(chatOf(run), id)))
    })
    return Effect.zipRight(Effect.catchAllCause(work, tell), Effect.ignore(callsFor(run).ForgetShell({ id })))
  }

  return {
    cancel: (run: ShellRun) => cancels.add(run.id, stop(run)),
    start: (run: ShellRun) =>
      reportingFailure(
        run,
        Effect.gen(function* () {
          const { id, command } = run
          const router = yield* Router
          yield* router.requireUnmoved(run.origin)
          const { directory: cwd } = yield* router.folderOf(run.origin)
          yield* machines.on(run.origin).home
          // Asked at the last moment, since making a worktree or starting a worker takes time.
          if (yield* cancels.has(id)) return yield* report(run, { _tag: "Cancelled" }, { bytes: 0 })
          // It must not begin hours from now. If the link is lost, following it shows whether it began.
          yield* Effect.catchIf(
            machines.on(run.origin).calls.StartShell({ id, command, cwd, tenant: tenantOf(run) }),
            () => machines.isAway(run.origin),
            () => Effect.void,
          )
          if (!machines.isAway(run.origin)) yield* stopIfCancelled(run)
          yield* follow(run)
        }),
      ),
    /** For one that an earlier bridge began. It is never started again. */
    resume: (run: ShellRun) => reportingFailure(run, Effect.zipRight(stopIfCancelled(run), follow(run))),
  }
})
