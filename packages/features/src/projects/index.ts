import { type Call, type Command, Delivery, type Feature, onMachine, requireAdmin, usage } from "@untether/bridge/api"
import { bold, code, inline, lines, paragraphs, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Effect } from "effect"
import { projectButtons } from "../commands/ctx.ts"
import { plainRoute } from "../where.ts"
import { addProject, unquoted } from "./add.ts"
import { type Clones, makeClones } from "./clones.ts"
import { takeMachine } from "./machine.ts"
import { hasCredential } from "./source.ts"

const ADD = "/projects add <alias> <path>"
const CLONE = "/projects clone <url> [alias]"
const HAD_CREDENTIAL =
  "Your message had a login in it, so I am deleting it. If it is still there, delete it yourself. The chat service has seen it, so revoke it when you can."

const list = Effect.fnUntraced(function* ({ place }: Call, clones: Clones) {
  const { current, projects: writer } = yield* Configuration
  const config = yield* current
  const here = (yield* plainRoute(place))?.context.value.project
  const entries = [
    ...Object.entries(config.projects).map(([key, { alias, path, machine }]) =>
      inline(key === here ? "✓ " : "• ", `/${alias} `, code(path), onMachine(config, { machine })),
    ),
    ...(yield* clones.inChat(place.at.chat)).map(({ alias }) => `⏳ ${alias} is being cloned`),
  ]
  return {
    body: paragraphs(
      entries.length > 0 ? lines(bold("Projects"), ...entries) : "There are no projects yet.",
      writer && sentence(`Add one with \`${ADD}\` or \`${CLONE}\`.`),
      writer && Object.keys(config.machines).length > 0 && sentence("For another machine, end with `on <machine>`."),
    ),
    buttons: projectButtons(config, place, here),
  }
})

const firstWord = (text: string) => {
  const [word = ""] = text.split(/\s/, 1)
  return [word, text.slice(word.length).trim()] as const
}

const onText = Effect.fnUntraced(function* (call: Call, clones: Clones) {
  const { place, message, args } = call
  const [typedVerb, afterVerb] = firstWord(args)
  const { machine, rest } = yield* takeMachine(afterVerb)
  const verb = typedVerb.toLowerCase()
  if (args === "" || (verb === "list" && rest === "")) return yield* list(call, clones)
  const isSecret = hasCredential(args)
  if (isSecret) {
    const delivery = yield* Delivery
    yield* Effect.zipRight(delivery.remove(place.at.chat, message.id), delivery.say(place.at, HAD_CREDENTIAL))
  }

  if (verb === "add") {
    const [alias, path] = firstWord(rest)
    if (isSecret || /^\w+(:\/\/|@.*:)/.test(path || alias)) return yield* usage(CLONE, "An address has to be cloned.")
    if (path === "") return yield* usage(ADD)
    return yield* Effect.zipRight(requireAdmin(place), addProject(call, machine, alias, path))
  }
  if (verb !== "clone") return yield* usage("/projects [add <alias> <path> | clone <url> [alias]]")
  // A quoted path may have spaces in it.
  const [, source, alias] = /^(["“'‘].+["”'’]|\S+)(?:\s+(\S+))?$/.exec(rest) ?? []
  if (source === undefined) return yield* usage(CLONE)
  return yield* Effect.as(
    Effect.zipRight(requireAdmin(place), clones.start(call, machine, unquoted(source), alias)),
    undefined,
  )
})

/** `/projects`: lists them, and adds a folder or a clone to the config. */
export const projects: Feature = Effect.map(makeClones, (clones) => {
  const command: Command = {
    name: "projects",
    description: "List, add or clone a project",
    risky: true,
    yields: true,
    onText: (call) => onText(call, clones),
  }
  return { commands: [command], chore: clones.resume, running: clones.running }
})
