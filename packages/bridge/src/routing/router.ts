import type { Message } from "@untether/chat"
import { Configuration } from "@untether/config"
import { type Checkout, Workspace } from "@untether/machine"
import { Effect } from "effect"
import { Engines } from "../machines/engines.ts"
import { problem } from "../problem.ts"
import { Bot, Setup } from "../setup.ts"
import { ChoiceStore } from "../store/choices.ts"
import { Moves } from "../store/moves.ts"
import { origins } from "../store/origins.ts"
import { candidatesIn } from "./directives.ts"
import type { Context } from "./footer-lines.ts"
import type { Job, SessionChoice } from "./job.ts"
import { type Place, scopeOf } from "./place.ts"
import { type Route, type RoutingFacts, route, type Said, vocabularyOf } from "./route.ts"

export const UNBOUND = "This topic has no project yet. Bind it with `/ctx set <project> [@branch]`."

type WorktreeOptions = Pick<Checkout, "existingOnly">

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
    const workspace = yield* Workspace
    const setup = yield* Setup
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

    const mentionsIn = Effect.fnUntraced(function* (around: RoutingFacts, text: string, replyTo: Said["replyTo"]) {
      const { words, project: named } = candidatesIn(text, vocabularyOf(around))
      if (words.length === 0) return []
      const { context } = yield* route(around, { text: named === undefined ? "" : `/${named}`, replyTo })
      const project = around.config.projects[context.value.project ?? ""]
      if (!project) return []
      const { path, worktrees_dir: worktreesDir } = project
      const asked = workspace.mentions({ path, worktreesDir, branch: context.value.branch, words })
      return yield* Effect.mapError(asked, ({ message }) => problem(message))
    })

    /** With no message, how a plain one would run here. */
    const resolve = Effect.fnUntraced(function* (place: Place, said: Pick<Message, "text" | "replyTo"> = { text: "" }) {
      const replyTo = said.replyTo && { ...said.replyTo, origin: yield* told.get(place.at.chat, said.replyTo.id) }
      const around = yield* surroundings(place)
      return yield* route(around, { text: said.text, replyTo, mentions: yield* mentionsIn(around, said.text, replyTo) })
    })

    /** Makes the branch's worktree if it is not there yet. */
    const directoryOf = Effect.fnUntraced(function* ({ project: alias, branch }: Context, options?: WorktreeOptions) {
      if (alias === undefined) return setup.directory
      const project = (yield* configuration.current).projects[alias]
      if (!project) return yield* problem(`There is no project \`${alias}\` in the config.`)
      const { path, worktrees_dir: worktreesDir, worktree_base: base } = project
      return yield* Effect.mapError(workspace.directoryFor({ path, worktreesDir, base, branch, ...options }), (error) =>
        problem(error.message),
      )
    })

    /** A job may wait for hours, in which its worktree can be removed. This makes it again. */
    const ensureDirectory = Effect.fnUntraced(function* (job: Job) {
      const exists = Effect.orElseSucceed(workspace.isDirectory(job.directory), () => false)
      if (job.branch === undefined || (yield* exists)) return
      yield* directoryOf(job)
      if (!(yield* exists))
        return yield* problem(
          `\`${job.directory}\` has gone since this was sent. Send it again to run it on the branch.`,
        )
    })

    /** Where, with what and in which session a routed message runs: all of a job but its id and prompt. */
    const target = Effect.fnUntraced(function* (place: Place, routed: Route, options?: WorktreeOptions) {
      if (routed.unbound) return yield* problem(UNBOUND)
      return {
        place,
        owner: routed.owner,
        engine: routed.engine.value,
        ...routed.context.value,
        directory: yield* directoryOf(routed.context.value, options),
        session: sessionChoice(routed),
      } satisfies Partial<Job>
    })

    return {
      surroundings,
      resolve,
      directoryOf,
      ensureDirectory,
      target,
      /** The target of a plain message here. */
      here: (place: Place) => Effect.flatMap(resolve(place), (routed) => target(place, routed)),
    }
  }),
}) {}
