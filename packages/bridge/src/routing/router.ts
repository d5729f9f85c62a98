import type { Message } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Effect } from "effect"
import { Engines } from "../machines/engines.ts"
import { Machines } from "../machines/machines.ts"
import { problem } from "../problem.ts"
import { Bot } from "../setup.ts"
import { ChoiceStore } from "../store/choices.ts"
import type { MachineRef } from "../store/keys.ts"
import { Moves } from "../store/moves.ts"
import { origins } from "../store/origins.ts"
import { candidatesIn } from "./directives.ts"
import { type Folder, type FolderOptions, machineOfContext, makeFolders } from "./folders.ts"
import type { Context } from "./footer-lines.ts"
import type { Guess, Job, SessionChoice } from "./job.ts"
import { type Place, scopeOf } from "./place.ts"
import { type Route, type RoutingFacts, route, type Said, vocabularyOf } from "./route.ts"

export const UNBOUND = "This topic has no project yet. Bind it with `/ctx set <project> [@branch]`."

/** A route, and the guess that it rests on if its machine was away. */
export interface Routed extends Route {
  readonly guess?: Guess | undefined
}

type JobFolder = Folder & Pick<Job, "unplaced">

interface Mentions {
  /** The leading `@words` that are no branches. */
  readonly words: ReadonlyArray<string>
  readonly guessed?: string | undefined
}

const sessionChoice = ({ sessionId, follows, fresh }: Route): SessionChoice => {
  if (fresh) return { _tag: "New" }
  if (sessionId !== undefined) return { _tag: "Given", sessionId }
  return follows === undefined ? { _tag: "Stored" } : { _tag: "OfRun", runId: follows }
}

/** Gathers what the route function needs, and turns its answer into a directory and a job. */
export class Router extends Effect.Service<Router>()("untether/Router", {
  effect: Effect.gen(function* () {
    const configuration = yield* Configuration
    const engines = yield* Engines
    const choices = yield* ChoiceStore
    const machines = yield* Machines
    const folders = yield* makeFolders
    const bot = yield* Bot
    const moves = yield* Moves
    const told = yield* origins

    const surroundings = Effect.fnUntraced(function* (place: Place): Effect.fn.Return<RoutingFacts> {
      const config = yield* configuration.current
      // A stored job may name a group by the id that it had before its choices moved with it.
      const scope = scopeOf(config, { ...place, at: { ...place.at, chat: moves.current(place.at.chat) } })
      return {
        place,
        config,
        botName: bot.name,
        engines: yield* engines.all,
        chat: yield* choices.get({ chat: scope.chat }),
        topic: scope.topic === undefined ? undefined : yield* choices.get(scope),
      }
    })

    const unlessAway = <A>(where: MachineRef, ask: Effect.Effect<A, { readonly message: string }>, instead: () => A) =>
      Effect.mapError(machines.unlessAway(where, ask, instead), ({ message }) => problem(message))

    /** While its machine is away, the first word is taken for a branch, and any other for a file. */
    const mentionsIn = Effect.fnUntraced(function* (around: RoutingFacts, text: string, replyTo: Said["replyTo"]) {
      const { words, project: named } = candidatesIn(text, vocabularyOf(around))
      const none: Mentions = { words: [] }
      if (words.length === 0) return none
      const { context, machine } = yield* route(around, { text: named === undefined ? "" : `/${named}`, replyTo })
      const { project, branch } = context.value
      if (project === undefined) return none
      const ask = Effect.flatMap(folders.projectOf(project), ({ workspace, checkout }) =>
        Effect.map(workspace.mentions({ ...checkout, branch, words }), (found) => ({ words: found })),
      )
      return yield* unlessAway<Mentions>({ machine }, ask, () => ({ words: words.slice(1), guessed: words[0] }))
    })

    const saidIn = Effect.fnUntraced(function* (place: Place, { text, replyTo }: Pick<Message, "text" | "replyTo">) {
      return { text, replyTo: replyTo && { ...replyTo, origin: yield* told.get(place.at.chat, replyTo.id) } }
    })

    /** With no message, how a plain one would run here. It does not wait for a machine that is away. */
    const resolve = Effect.fnUntraced(function* (
      place: Place,
      message: Pick<Message, "text" | "replyTo"> = { text: "" },
    ) {
      const said = yield* saidIn(place, message)
      const around = yield* surroundings(place)
      const { words, guessed } = yield* mentionsIn(around, said.text, said.replyTo)
      const routed: Routed = yield* route(around, { ...said, mentions: words })
      if (guessed === undefined || routed.context.value.branch !== guessed) return routed
      const plain = yield* route(around, { ...said, mentions: [guessed, ...words] })
      const sameProject = plain.context.value.project === routed.context.value.project
      const otherwise = sameProject ? { branch: plain.context.value.branch, session: sessionChoice(plain) } : {}
      return { ...routed, guess: { otherwise: { ...otherwise, word: guessed } } } satisfies Routed as Routed
    })

    const targetIn = <Where extends Folder>(place: Place, routed: Route, folder: Where) => ({
      place,
      owner: routed.owner,
      engine: routed.engine.value,
      ...routed.context.value,
      ...folder,
      session: sessionChoice(routed),
    })

    /** Where, with what and in which session a routed message runs: all of a job but its id and prompt. */
    const target = Effect.fnUntraced(function* (place: Place, routed: Route, options?: FolderOptions) {
      if (routed.unbound) return yield* problem(UNBOUND)
      return targetIn(place, routed, yield* folders.folderOf(routed.context.value, options)) satisfies Partial<Job>
    })

    /** A job's folder, or else what lets it wait for a machine that is away. A guess always waits to be checked. */
    const placeJob = Effect.fnUntraced(function* (context: Context, guess?: Guess) {
      if (context.folder) return (yield* folders.folderOf(context)) satisfies JobFolder as JobFolder
      const project = (yield* configuration.current).projects[context.project ?? ""]
      const machine = project?.machine
      const later = (): JobFolder => ({ machine, directory: project?.path ?? "", unplaced: { guess } })
      return guess
        ? later()
        : yield* unlessAway<JobFolder>({ machine }, folders.folderOf(context, { recall: true }), later)
    })

    /** As `target`, for a job that is to be stored, which can wait for its machine. */
    const jobTarget = Effect.fnUntraced(function* (place: Place, routed: Routed) {
      if (routed.unbound) return yield* problem(UNBOUND)
      return targetIn(place, routed, yield* placeJob(routed.context.value, routed.guess)) satisfies Partial<Job>
    })

    /** The folder of a project on the bridge's own machine. `folderOf` gives that of any project, with its machine. */
    const directoryOf = Effect.fnUntraced(function* (context: Context, options?: FolderOptions) {
      const machine = machineOfContext(yield* configuration.current, context)
      if (machine === undefined) return (yield* folders.folderOf(context, options)).directory
      return yield* problem(`That works only on the bridge's own machine, and this project is on \`${machine}\`.`)
    })

    return {
      surroundings,
      resolve,
      directoryOf,
      ...folders,
      target,
      placeJob,
      jobTarget,
      /** The target of a plain message here. */
      here: (place: Place) => Effect.flatMap(resolve(place), (routed) => target(place, routed)),
    }
  }),
}) {}
