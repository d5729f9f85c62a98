import {
  type Call,
  type Command,
  Database,
  type Feature,
  Machines,
  newId,
  type Place,
  problem,
  Router,
  requireAdmin,
  type Services,
  type TapCall,
  UNBOUND,
  usage,
} from "@untether/bridge/api"
import { duration, type Message } from "@untether/chat"
import { type Config, Configuration } from "@untether/config"
import { makeFork } from "@untether/core"
import { Clock, Effect } from "effect"
import { makeJobs } from "../jobs/index.ts"
import { makePresentable } from "../output/show.ts"
import { makeFollower, shownAs } from "./follow.ts"
import { readCommand } from "./mend.ts"
import { type ShellRun, shellRecords } from "./records.ts"
import { forAgent, question } from "./view.ts"

/** Telegram's apps may cut a longer message in two, and the halves cannot be joined exactly. */
const LONGEST = 2000
const MOST_AT_ONCE = 20
/** After this, the folder may no longer be as the person saw it. */
const LATE_MS = 60_000
const ABOUT = "sh:"

const whyOff = ({ security, chat }: Config) => {
  if (!security.allow_sh) return "/sh is turned off. Set `allow_sh = true` under `[security]` to use it."
  if (chat.allow_any_user) return "/sh is off while `allow_any_user` is on. List `allowed_user_ids` to use it."
}

/** Checked for a tap too, since the config or the group's admins may have changed since the question. */
const requirePower = Effect.fnUntraced(function* (place: Place) {
  const off = whyOff(yield* (yield* Configuration).current)
  yield* off ? problem(off) : requireAdmin(place)
})

const isTyped = ({ forwardedFrom, viaBot, attachments }: Message) =>
  forwardedFrom === undefined && !viaBot && attachments.length === 0

/** `/sh`: the person's own command, run in this folder with no agent. It brings `/jobs`, which lists what either leaves running. */
export const shell: Feature = Effect.gen(function* () {
  const machines = yield* Machines
  const { afterCommit } = yield* Database
  const { asked, running, results } = yield* shellRecords
  const jobs = yield* makeJobs((chat) => Effect.map(running.list(chat), (all) => all.length))
  const follower = yield* makeFollower(jobs.lookForJobs)
  const presentable = yield* makePresentable
  const fork = yield* makeFork<Services>()
  const background = (work: Effect.Effect<void, never, Services>) =>
    Effect.sync(() => void fork(Effect.catchAllDefect(work, Effect.logError)))
  const left = yield* running.list()

  /** Belongs in the transaction that settles the message or the tap, so that it happens once. */
  const begin = Effect.fnUntraced(function* (given: ShellRun) {
    if ((yield* running.list()).length >= MOST_AT_ONCE)
      return yield* problem(`${MOST_AT_ONCE} commands are running already. Cancel one first: /status lists them.`)
    const run = { ...given, startedAt: yield* Clock.currentTimeMillis }
    yield* running.set(run.place.at.chat, run.id, run)
    yield* afterCommit(background(follower.start(run)))
  })

  const receive = Effect.fnUntraced(function* ({ place, message, args, once }: Call, edited: boolean) {
    yield* requirePower(place)
    if (!isTyped(message)) return yield* problem("/sh runs only what you type yourself, as a message of its own.")
    if (message.text.length > LONGEST)
      return yield* problem(`A command can have ${LONGEST} characters. Save this as a script, and run that.`)
    const { command, mended, asSent } = readCommand(args, message.withMarks?.replace(/^\s*\S+/, "").trim())
    if (command === "") return yield* usage("/sh <command>")

    const route = yield* (yield* Router).resolve(place, { text: "", replyTo: message.replyTo })
    if (route.unbound) return yield* problem(UNBOUND)
    const id = newId()
    const session = route.sessionId === undefined ? {} : { engine: route.engine.value, sessionId: route.sessionId }
    const origin = { machine: route.machine, ...route.context.value, ...session, about: ABOUT + id }
    const run: ShellRun = { id, place, replyTo: message.id, command, origin, startedAt: message.sentAt }

    const age = (yield* Clock.currentTimeMillis) - message.sentAt
    const reasons = [
      edited ? "You edited this command." : age > LATE_MS && `This was sent ${duration(age)} ago.`,
      mended.length > 0 && `Your app may have altered it (${mended.join(", ")}).`,
    ].filter((reason) => reason !== false)
    if (reasons.length === 0) return yield* once(begin(run))
    const commands = asSent === command ? [command] : [command, asSent]
    yield* asked.set(place.at.chat, id, { run, commands })
    return question(yield* shownAs(run), reasons, commands)
  })

  const decide = Effect.fnUntraced(function* ({ place, action, id, once }: TapCall) {
    const { chat } = place.at
    const found = yield* asked.get(chat, id)
    if (!found) return { toast: "That has been decided already, or has lapsed.", removeButtons: true }
    if (found.run.place.sender !== place.sender) return { refusal: "Only its sender can choose that." }
    const command = found.commands[Number(action)]
    if (command === undefined) return yield* Effect.as(asked.remove(chat, id), { replace: "Not run." })
    yield* requirePower(place)
    yield* once(
      Effect.zipRight(
        asked.remove(chat, id),
        begin({ ...found.run, place: { ...found.run.place, at: place.at }, command }),
      ),
    )
    return { toast: "Running…", removeButtons: true }
  })

  const sh: Command = {
    name: "sh",
    description: "Run a shell command here",
    listed: (config) => whyOff(config) === undefined,
    risky: true,
    yields: true,
    onText: (call) => receive(call, false),
    onEdit: (call) => receive(call, true),
    onTap: Effect.fnUntraced(function* (tap) {
      if (tap.action !== "cancel") return yield* decide(tap)
      const run = yield* running.get(tap.place.at.chat, tap.id)
      if (!run) return { toast: "That command has ended already." }
      const toast = machines.isAway(run.origin) ? `It stops when ${run.origin.machine} is back.` : "Stopping…"
      return yield* Effect.as(follower.cancel(run), { toast })
    }),
  }

  return {
    commands: [sh, jobs.command],
    afterRun: ({ job, origin, activity }) => (activity.count > 0 ? jobs.lookForJobs(job.id, origin) : Effect.void),
    chore: Effect.zipRight(
      Effect.forEach(left, ({ value }) => background(follower.resume(value))),
      jobs.chore,
    ),
    running: (chat) =>
      Effect.map(running.list(chat), (all) =>
        all.map(({ value, value: { place, command, replyTo, messageId, startedAt } }) => ({
          at: place.at,
          text: `$ ${command}`,
          messageIds: messageId === undefined ? [replyTo] : [messageId, replyTo],
          startedAt,
          cancel: follower.cancel(value),
        })),
      ),
    onReply: Effect.fnUntraced(function* (about, { place: { at } }) {
      if (!about.startsWith(ABOUT)) return undefined
      const id = about.slice(ABOUT.length)
      const run = yield* running.get(at.chat, id)
      const state = run && (yield* Effect.option(machines.on(run.origin).calls.ShellState({ id, waitMillis: 0 })))
      const latest = state?._tag === "Some" ? state.value.latest : undefined
      const material =
        run && latest !== undefined
          ? forAgent(run.command, undefined, yield* presentable(latest))
          : yield* results.get(at.chat, id)
      return material === undefined ? undefined : { heading: "A command that I ran myself, with its output", material }
    }),
  }
})
