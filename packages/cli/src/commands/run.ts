import * as Args from "@effect/cli/Args"
import * as Command from "@effect/cli/Command"
import type { Terminal } from "@effect/platform/Terminal"
import {
  afterPlan,
  eventsOf,
  lawful,
  Reply,
  type Request,
  type RunEvent,
  type RunRequest,
  stayAwake,
  Waitable,
} from "@untether/core"
import { Deferred, Effect, Stream } from "effect"
import { argument, configPath, flag, leaf, option } from "../command.ts"
import { INTERRUPTED, quit } from "../exit.ts"
import { startLogging } from "../logging.ts"
import { planRun } from "../run/plan.ts"
import { runWithPermissions } from "../run/plan-auto.ts"
import { readPrompt } from "../run/prompt.ts"
import { askInTerminal, denyUnasked } from "../run/requests.ts"
import { makeSpeaker } from "../run/say.ts"
import { closingLine, failureLines, makeDraftFilter, progressLine } from "../run/show.ts"
import { Shell } from "../shell.ts"

const options = {
  words: Args.repeated(argument("prompt", "What to do. Piped input is added to it")),
  engine: option("engine", "id", "In place of the default engine"),
  project: option("project", "alias", "Run in this project, not the current directory"),
  branch: option("branch", "name", "Run in this branch's worktree, which is made if need be"),
  permissions: option("permissions", "level", "What runs unasked, in place of the config's level"),
  resume: option("resume", "session", "Continue this session"),
  json: flag("json", "Print each event as a line of JSON, and ask nothing"),
  configPath,
}

const run = Effect.fnUntraced(function* ({
  words,
  resume,
  json,
  ...asked
}: Command.Command.ParseConfig<typeof options>) {
  const shell = yield* Shell
  const prompt = yield* readPrompt(words)
  yield* startLogging()
  const { engine, runner, permissions, ...settings } = yield* planRun(asked)

  const cancelled = yield* Deferred.make<void>()
  const cancel = Deferred.succeed(cancelled, undefined)
  yield* shell.onFirstSignal(cancel)
  // One question at a time, and no progress written over it.
  const alone = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const services = yield* Effect.context<Shell | Terminal>()

  const speak = yield* makeSpeaker
  /** A request is put only once all that came before it has been printed. */
  const reached = new Waitable(new WeakSet<object>())

  const decide = (request: Request) => {
    if (request.kind === "plan" && permissions === "plan-auto")
      return Effect.succeed(Reply.Approve({ level: afterPlan(permissions) }))
    if (!shell.interactive || json) return denyUnasked(request)
    const giveUp = Effect.zipRight(cancel, Effect.interrupt)
    return Effect.catchAll(askInTerminal(request), () => Effect.zipRight(shell.printError(""), giveUp)).pipe(
      Effect.raceFirst(Effect.zipRight(cancelled, giveUp)),
    )
  }

  const isWorthALine = makeDraftFilter()
  const show = Effect.fnUntraced(function* (event: RunEvent) {
    const line = event._tag === "Action" && progressLine(event, settings.cwd, permissions)
    if (json) yield* isWorthALine(event) ? shell.print(JSON.stringify(event)) : Effect.void
    else yield* Effect.zipRight(speak(event), line ? shell.printError(line) : Effect.void)
    if (event._tag === "Action") reached.set(reached.value.add(event.detail))
    if (event._tag !== "Completed") return
    if (!json) yield* shell.printError(closingLine(event, engine))
    if (event.outcome === "error") return yield* quit(1, failureLines(event, engine))
    if (event.outcome === "cancelled") return yield* quit(INTERRUPTED)
  })

  const request: RunRequest = {
    ...settings,
    prompt,
    resume,
    onRequest: (request) =>
      Effect.zipRight(
        reached.until((all) => all.has(request)),
        Effect.provide(alone(decide(request)), services),
      ),
  }
  const events = runWithPermissions(runner, request, permissions)
  const untilCancelled = Stream.concat(
    Stream.interruptWhenDeferred(events, cancelled),
    Stream.succeed(eventsOf(engine.id).cancelled()),
  )
  yield* stayAwake(shell)
  yield* Stream.runForEach(lawful(engine.id, untilCancelled), (event) => alone(show(event)))
})

export const command = leaf(Command.make("run", options, run), "Run one prompt in this terminal")
