// Moves a chat or topic to a past session's project, branch and engine, and back again.

import { relative } from "node:path"
import {
  Bindings,
  ChoiceStore,
  Choices,
  type Context,
  collection,
  Delivery,
  describeContext,
  enginesOn,
  knownEngine,
  newId,
  ownerOf,
  type PastRun,
  type Place,
  problem,
  projectOfChat,
  Router,
  requireAdmin,
  SessionStore,
  Setup,
  scopeOf,
  sessionKeyOf,
  startAhead,
  type TapCall,
  workspaceFor,
} from "@untether/bridge/api"
import { bold, code, inline, lines, type Piece, sentence, untappable } from "@untether/chat"
import { type Config, Configuration } from "@untether/config"
import { Duration, Effect, Schema } from "effect"
import { reachesTopics, reachOf } from "../settings/reach.ts"
import { plainRoute } from "../where.ts"
import { continueNext, replyToContinue, type SessionKey } from "./pick.ts"
import { contextOf } from "./where.ts"

/** What a move replaced. */
const WayBack = Schema.Struct({
  choices: Choices,
  key: Schema.Struct({ owner: Schema.String, machine: Schema.String, directory: Schema.String, engine: Schema.String }),
  sessionId: Schema.optional(Schema.String),
})

const waysBack = collection("session-ways-back", WayBack, Duration.days(30))

/** Where a plain message runs now, and with what engine. */
const currentTarget = (place: Place) =>
  Effect.map(plainRoute(place), (route) => route && { ...route.context.value, engine: route.engine.value })

const describe = (config: Config, where: Context & { readonly engine: string }) => {
  const context = describeContext(config, where)
  return `with ${where.engine}${context ? ` in \`${context}\`` : ""}`
}

/** A branch that was read from a directory ends in the subfolder, if the project is one of its repository. */
const withoutSubfolder = Effect.fnUntraced(function* ({ project, branch }: Context) {
  if (project === undefined || branch === undefined) return { project, branch }
  const {
    workspace,
    checkout: { path },
  } = yield* (yield* Router).projectOf(project)
  const tail = `/${relative((yield* workspace.describeRepository(path)).path, path)}`
  return { project, branch: branch.endsWith(tail) ? branch.slice(0, -tail.length) : branch }
})

const locate = Effect.fnUntraced(function* (
  config: Config,
  last: PastRun,
): Effect.fn.Return<Context, { readonly message: string }, Setup | Router> {
  const context = contextOf(config, (yield* Setup).directory, last)
  if (!context) yield* (yield* Router).requireUnmoved(last)
  if (context) return last.branch === undefined ? yield* withoutSubfolder(context) : context
  return yield* problem(
    last.project === undefined
      ? `That session ran in \`${last.directory}\`, which is not a project's folder now. Add its project with \`/projects add\`, then tap again.`
      : `That session's project, \`${last.project}\`, is no longer in the config. Add it with \`/projects add ${last.project} <path>\`, then tap again.`,
  )
})

/** Whether this person could make the same move with `/ctx set` and `/agent set`. */
const mayMove = Effect.fnUntraced(function* (config: Config, place: Place, { project }: Context, engine: string) {
  const now = yield* currentTarget(place)
  const owning = scopeOf(config, place).topic === undefined ? undefined : projectOfChat(config, place.at.chat)
  const bindable = project === undefined ? now && now.project === undefined : (owning ?? project) === project
  const keepsEngine = now?.engine === engine && now.project === project
  return bindable && (keepsEngine || (yield* Effect.isSuccess(requireAdmin(place))))
})

/** Changes only the choices that stand in the way, and gives the id of the way back if anything changed. */
const move = Effect.fnUntraced(function* (
  config: Config,
  place: Place,
  context: Context,
  key: SessionKey,
  sessionId: string,
) {
  const choices = yield* ChoiceStore
  const scope = scopeOf(config, place)
  const before = { choices: yield* choices.get(scope), key, sessionId: yield* (yield* SessionStore).get(key) }
  const now = yield* currentTarget(place)
  const elsewhere = !now || now.project !== context.project || now.branch !== context.branch
  if (elsewhere) yield* (yield* Bindings).bind(scope, context)
  // Asked after binding, since the project may have an engine of its own.
  const otherEngine = (yield* currentTarget(place))?.engine !== key.engine
  if (otherEngine) yield* choices.update(scope, (chosen) => ({ ...chosen, engine: key.engine }))
  yield* continueNext(key, sessionId)
  if (!elsewhere && !otherEngine && before.sessionId === sessionId) return undefined
  const id = newId()
  yield* (yield* waysBack).set(scope.chat, id, before)
  return { id, from: now, rebound: elsewhere || otherEngine }
})

/** Makes the next plain message continue a session where it last ran. Where that cannot be, a reply does. */
export const goOn = Effect.fnUntraced(function* (
  { place, messageId, once }: TapCall,
  title: string,
  last: PastRun & { readonly sessionId: string },
) {
  const { machine, engine, sessionId } = last
  const config = yield* (yield* Configuration).current
  const delivery = yield* Delivery
  const obstacle = yield* (yield* enginesOn(last)).obstacle(yield* knownEngine(engine))
  if (obstacle) return yield* obstacle
  const context = yield* locate(config, last)
  const wasThere = yield* (yield* workspaceFor(last)).isDirectory(last.directory)
  const { directory } = yield* (yield* Router).folderOf(context)
  const note =
    directory === last.directory
      ? !wasThere && "Its worktree had been removed, and was made again."
      : inline("It ran in ", code(last.directory), ", and now goes on in ", code(directory), ".")

  const envelope = { replyTo: messageId, origin: { runId: newId(), machine, engine, ...context, sessionId } }
  const there = describe(config, { ...context, engine })
  const told = (...rest: ReadonlyArray<Piece>) => lines(bold(untappable(title)), note, ...rest)
  const key = sessionKeyOf({ place, owner: ownerOf(config, place), machine, directory, engine })
  if (!key || !(yield* mayMove(config, place, context, engine))) {
    const body = told(sentence(`It ran ${there}.`), yield* replyToContinue(last, sessionId))
    return yield* once(delivery.say(place.at, body, envelope))
  }

  const reach = yield* reachOf(place)
  const shared = place.chatKind === "group" || reachesTopics(reach)
  yield* Effect.gen(function* () {
    const back = yield* move(config, place, context, key, sessionId)
    const before = back?.rebound && back.from ? `working ${describe(config, back.from)}` : "where you were"
    const body = told(
      sentence(`Your next message continues it, ${there}.`),
      back?.rebound && shared && `The change applies to ${reach}.`,
      back && sentence(`Go back returns to ${before}.`),
    )
    const buttons = back && [[{ label: "↩️ Go back", data: `sessions:back:${back.id}` }]]
    yield* delivery.say(place.at, body, { ...envelope, buttons })
  }).pipe(once)
  yield* startAhead(place)
})

export const goBack = Effect.fnUntraced(function* ({ place, messageId, id, once }: TapCall) {
  const config = yield* (yield* Configuration).current
  const [choices, bindings, delivery] = [yield* ChoiceStore, yield* Bindings, yield* Delivery]
  const scope = scopeOf(config, place)
  const ways = yield* waysBack
  const back = yield* ways.get(scope.chat, id)
  if (!back) return { toast: "That has lapsed, or was done already. Choose with /ctx and /sessions." }
  if (back.key.owner !== ownerOf(config, place)) return { refusal: "Only the person who moved here can go back." }

  const { project, branch, engine, title } = back.choices
  if ((yield* choices.get(scope)).engine !== engine) yield* requireAdmin(place)
  yield* Effect.gen(function* () {
    yield* ways.remove(scope.chat, id)
    yield* choices.update(scope, (now) => ({ ...now, project, branch, engine }))
    yield* continueNext({ ...back.key, chat: scope.chat }, back.sessionId)
    const now = yield* currentTarget(place)
    yield* bindings.rename(scope, title || (now && describeContext(config, now)))
    const text = `You are back where you were${now ? `, ${describe(config, now)}` : ""}.`
    yield* delivery.say(place.at, sentence(text), { replyTo: messageId })
  }).pipe(once)
  yield* startAhead(place)
  return { removeButtons: true }
})
