import {
  Bot,
  ChoiceStore,
  type Command,
  type Context,
  Delivery,
  describeContext,
  doubtBranch,
  managesTopics,
  namedContext,
  type Place,
  problem,
  projectOfChat,
  startAhead,
  topicScope,
  usage,
  words,
} from "@untether/bridge/api"
import { code, inline, link, sentence, Transport } from "@untether/chat"
import { type Config, Configuration } from "@untether/config"
import { Effect } from "effect"

const FORM = "/topic [project] @branch"
const SCOPES = { main: "the main chat", projects: "project chats", all: "the main chat and project chats" }

const whereTopicsWork = (config: Config, { chatKind }: Place) => {
  if (chatKind === "private")
    return "Topics in a private chat need threaded mode. Switch it on for this bot in BotFather, then /restart."
  return config.chat.topics.enabled
    ? `Topics work in ${SCOPES[topicScope(config)]}. Send /topic there.`
    : "Topics are off. Set `topics.enabled = true` under `[transports.telegram]`, then /restart."
}

/** Nothing reports a deleted topic, so renaming one to its own name is how to find out. */
const findExisting = Effect.fnUntraced(function* (chat: string, { project, branch }: Context, title: string) {
  const choices = yield* ChoiceStore
  const transport = yield* Transport
  for (const { topic, choices: bound } of yield* choices.topicsOf(chat)) {
    if (bound.project !== project || bound.branch !== branch) continue
    const gone = yield* Effect.match(transport.renameTopic(chat, topic, title), {
      onSuccess: () => false,
      onFailure: (error) => error._tag === "Refused" && error.reason === "topic-gone",
    })
    if (!gone) return topic
    yield* choices.unbind({ chat, topic })
  }
})

export const topic: Command = {
  name: "topic",
  description: "Open a topic for a project and branch",
  listed: (config) => Object.keys(config.projects).length > 0,
  onText: Effect.fnUntraced(function* (call) {
    const { place, args } = call
    const config = yield* (yield* Configuration).current
    const { chat } = place.at
    const possible = place.chatKind === "private" ? (yield* Bot).privateTopics : managesTopics(config, place)
    if (!possible) return yield* problem(whereTopicsWork(config, place))
    if (args === "") return yield* usage(FORM)

    const implied = projectOfChat(config, chat)
    const context = yield* Effect.mapError(
      namedContext(yield* words(args), config, { implied, only: implied !== undefined }),
      ({ message }) => usage(FORM, message),
    )
    if (yield* doubtBranch(call, context)) return
    const title = describeContext(config, context) ?? ""
    const transport = yield* Transport
    // A topic's id is that of its first message.
    const named = (id: string) => {
      const url = transport.linkTo({ chat, topic: id }, id)
      return url ? link(title, url) : code(title)
    }
    const existing = yield* findExisting(chat, context, title)
    if (existing) return inline("There is a topic for ", named(existing), " already.")

    const id = yield* Effect.mapError(transport.createTopic(chat, title), (error) =>
      problem(`The topic could not be made: ${error.message} Check that the bot may manage topics here.`),
    )
    const at = { chat, topic: id }
    yield* (yield* ChoiceStore).update(at, () => ({ project: context.project, branch: context.branch, title }))
    yield* (yield* Delivery).say(at, sentence(`This topic works in \`${title}\`. Send a message to begin.`))
    yield* startAhead({ ...place, at })
    return inline("Opened the topic ", named(id), ".")
  }),
}
