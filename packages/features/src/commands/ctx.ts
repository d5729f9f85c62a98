import {
  Bindings,
  binding,
  type Call,
  type Command,
  describeContext,
  doubtBranch,
  MOST_PROJECT_BUTTONS,
  namedContext,
  onMachine,
  type Place,
  projectOfChat,
  Router,
  SessionStore,
  Setup,
  scopeOf,
  startAhead,
  topicScope,
  usage,
  words,
} from "@untether/bridge/api"
import { sentence } from "@untether/chat"
import { type Config, Configuration } from "@untether/config"
import { Array as Arr, Effect } from "effect"
import { reachesTopics, reachOf } from "../settings/reach.ts"
import { shortHash } from "../short-hash.ts"
import { describeFolder } from "../where.ts"

const FORM = "/ctx [show | set [project] [@branch] | clear]"

export const workInButton = (key: string, alias: string) => ({
  label: `Work in ${alias}`,
  data: `ctx:set:${shortHash(key)}`,
})

/** A project's own chat is not offered the others. */
export const projectButtons = (config: Config, { at }: Place, current: string | undefined) => {
  const offered = projectOfChat(config, at.chat)
    ? []
    : Object.entries(config.projects).filter(([key]) => key !== current)
  const buttons = offered.slice(0, MOST_PROJECT_BUTTONS).map(([key, { alias }]) => workInButton(key, alias))
  return buttons.length > 0 ? Arr.chunksOf(buttons, 2) : undefined
}

const show = Effect.fnUntraced(function* ({ place, message }: Call) {
  const router = yield* Router
  const { config, topic, chat } = yield* router.surroundings(place)
  const { context, machine, owner, unbound } = yield* router.resolve(place, { text: "", replyTo: message.replyTo })
  const bound = describeContext(config, binding(topic ?? chat) ?? {})
  const resolved = describeFolder(config, context.value)
  const nowhere = unbound
    ? "nowhere yet: bind this topic with `/ctx set <project> [@branch]`"
    : `\`${(yield* Setup).directory}\` (no project)`
  const sessions = topic && owner ? yield* (yield* SessionStore).list({ chat: place.at.chat, owner }) : []
  const text = [
    `Bound to: ${bound ? `\`${bound}\`` : "nothing"}`,
    `Runs in: ${resolved ? `\`${resolved}\`${onMachine(config, { machine })} (${context.source})` : nowhere}`,
    topic && place.chatKind === "group" && `Topic scope: ${topicScope(config)}`,
    topic && `Sessions: ${[...new Set(sessions.map(({ engine }) => engine))].join(", ") || "none"}`,
  ]
    .filter(Boolean)
    .join("\n")
  return { body: sentence(text), buttons: projectButtons(config, place, context.value.project) }
})

const set = Effect.fnUntraced(function* (place: Place, given: ReadonlyArray<string>, typed?: Call) {
  const config = yield* (yield* Configuration).current
  const scope = scopeOf(config, place)
  const inTopic = scope.topic !== undefined
  const chatProject = projectOfChat(config, scope.chat)
  const implied = chatProject ?? (inTopic && place.chatKind === "group" ? undefined : config.default_project)
  const context = yield* Effect.mapError(
    namedContext(given, config, { implied, only: inTopic && chatProject !== undefined }),
    ({ message }) => usage(FORM, message),
  )
  if (typed && (yield* doubtBranch(typed, context))) return undefined
  yield* (yield* Bindings).bind(scope, context)
  yield* startAhead(place)
  const topics = reachesTopics(yield* reachOf(place)) ? " So does every topic that has no project of its own." : ""
  return `This ${inTopic ? "topic" : "chat"} now works in \`${describeContext(config, context)}\`.${topics}`
})

/** A topic that was named after its project is renamed after where it works now. */
const clear = Effect.fnUntraced(function* (place: Place) {
  const [router, bindings] = [yield* Router, yield* Bindings]
  const { config, topic } = yield* router.surroundings(place)
  const scope = scopeOf(config, place)
  yield* bindings.bind(scope, {})
  if (!binding(topic)) return
  const { context } = yield* router.resolve(place)
  yield* bindings.rename(scope, describeContext(config, context.value) ?? "No project")
})

export const ctx: Command = {
  name: "ctx",
  description: "Show or choose the project and branch",
  onText: Effect.fnUntraced(function* (call) {
    const [verb = "show", ...rest] = yield* words(call.args)
    const action = verb.toLowerCase()
    if (action === "set") return yield* set(call.place, rest, call)
    if (rest.length > 0 || !["show", "clear"].includes(action)) return yield* usage(FORM)
    if (action === "clear") yield* clear(call.place)
    return yield* show(call)
  }),
  onTap: Effect.fnUntraced(function* ({ place, id }) {
    const { projects } = yield* (yield* Configuration).current
    const project = Object.keys(projects).find((key) => shortHash(key) === id)
    return project ? { replace: yield* set(place, [project]) } : { toast: "That project is no longer in the config." }
  }),
}
