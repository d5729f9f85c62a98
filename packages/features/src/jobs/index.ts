import { addressOfTenant, type Command, Machines, Moves, type TapCall } from "@untether/bridge/api"
import { code, counted, gist, inline, lines, paragraphs } from "@untether/chat"
import { Effect } from "effect"
import { makePresentable, postOutput } from "../output/show.ts"
import { jobList, type ListedJob } from "./view.ts"
import { makeWatcher } from "./watch.ts"

const GONE = "That has ended already."

const notHeard = (machines: ReadonlyArray<string>) => `No answer came from ${machines.join(", ")}: see /machines.`

/** `/jobs`: what agents and `/sh` left running. `commandsIn` counts the `/sh` commands that have yet to end. */
export const makeJobs = Effect.fnUntraced(function* (commandsIn: (chat: string) => Effect.Effect<number>) {
  const machines = yield* Machines
  const moves = yield* Moves
  const watcher = yield* makeWatcher
  const presentable = yield* makePresentable

  /** With all its topics, as in `/status`. */
  const inChat = (chat: string) =>
    Effect.map(watcher.list, (all) => ({
      jobs: all.flatMap(({ machine: { machine }, answer = [] }) =>
        answer.flatMap((job) => (moves.current(addressOfTenant(job.tenant).chat) === chat ? { ...job, machine } : [])),
      ),
      unheard: all.flatMap(({ machine, answer }) => (answer ? [] : machine.name)),
    }))

  const showLog = Effect.fnUntraced(function* ({ id, command, machine }: ListedJob, tap: TapCall) {
    const log = yield* machines.on({ machine }).calls.JobLog({ id })
    if (!log) return { refusal: "Its output cannot be read from here. Ask the agent for it." }
    const heading = lines(inline("📄 ", code(gist(command, 120))), log.path && code(gist(log.path, 300)))
    yield* postOutput(tap, { heading, output: (yield* presentable(log.latest)) || "(no output yet)", name: "log.txt" })
    return {}
  })

  const command: Command = {
    name: "jobs",
    description: "What was left running, such as servers",
    bare: true,
    yields: true,
    onText: Effect.fnUntraced(function* ({ place: { at } }) {
      const { jobs, unheard } = yield* inChat(at.chat)
      const { body, buttons } = jobList(jobs)
      const commands = yield* commandsIn(at.chat)
      const underWay = commands > 0 && `${counted(commands, "/sh command")} still running: see /status.`
      return { body: paragraphs(body, underWay, unheard.length > 0 && notHeard(unheard)), buttons }
    }),
    onTap: Effect.fnUntraced(function* (tap) {
      const { place, action, id } = tap
      const { jobs, unheard } = yield* inChat(place.at.chat)
      const job = jobs.find((each) => each.id === id)
      if (!job) return { refusal: unheard.length > 0 ? `That was not found. ${notHeard(unheard)}` : GONE }
      const machine = machines.on(job).calls
      if (action === "logs") return yield* showLog(job, tap)
      const keeps = action === "keep"
      if (!(yield* (keeps ? machine.KeepJob : machine.StopJob)({ id }))) return { refusal: GONE }
      const stillThere = (yield* inChat(place.at.chat)).jobs.some((each) => each.id === id)
      const name = code(gist(job.command, 120))
      // The buttons stay as they are: redrawn, they would put another job's Stop under the second half of a double tap.
      if (keeps) return { reply: inline("📌 ", name, " is kept until you stop it, or stop untether.") }
      if (stillThere) return { reply: inline("⚠️ ", name, " could not be stopped. It may belong to another user.") }
      return { reply: inline("⏹ Stopped ", name, ".") }
    }),
  }

  return { command, chore: watcher.chore, lookForJobs: watcher.wake }
})
