import type { Config } from "@untether/config"
import { Either } from "effect"
import { type Problem, problem } from "../problem.ts"
import { type Layers, type Resolved, resolveSettings, type Sourced, strongest } from "../settings/resolve.ts"
import type { Choices } from "../store/choices.ts"
import { type EngineRef, type MachineRef, machineOf } from "../store/keys.ts"
import type { Origin } from "../store/origins.ts"
import { type Directives, parseDirectives, type Vocabulary } from "./directives.ts"
import { machineOfContext } from "./folders.ts"
import { type Context, footerContext, takeResumeLines } from "./footer-lines.ts"
import { ownerOf, type Place, projectOfChat } from "./place.ts"

/** All that is known of a place before a message is read. */
export interface RoutingFacts extends Layers {
  readonly place: Place
  readonly botName: string
}

export interface Said {
  readonly text: string
  readonly replyTo?: { readonly text: string; readonly origin?: Origin | undefined } | undefined
  /** Leading `@words` that name something in the project, and so are no branches. */
  readonly mentions?: ReadonlyArray<string>
}

export interface Route {
  /** Without directives and resume lines. It may be empty. */
  readonly prompt: string
  readonly engine: Sourced<string>
  readonly context: Sourced<Context>
  /** That of its project. Absent for the bridge's own. */
  readonly machine: string | undefined
  /** The session that the message itself points to. */
  readonly sessionId?: string | undefined
  /** The run whose progress message it replies to. */
  readonly follows?: string | undefined
  /** It replies to another engine's session, so it begins a new one. */
  readonly fresh: boolean
  readonly owner: string | undefined
  readonly settings: Resolved
  /** A forum topic that has to be bound before anything runs in it. */
  readonly unbound: boolean
}

export const vocabularyOf = ({ botName, config, engines }: RoutingFacts): Vocabulary => ({
  botName,
  engines: engines.map(({ engine }) => engine.id),
  aliases: Object.keys(config.projects),
})

export const binding = (choices: Choices | undefined): Context | undefined =>
  choices?.project === undefined ? undefined : { project: choices.project, branch: choices.branch }

/** `shop @fix/cart`, with the alias as the config spells it. */
export const describeContext = (config: Config, { project, branch }: Context): string | undefined =>
  project && `${config.projects[project]?.alias ?? project}${branch ? ` @${branch}` : ""}`

/** ` on build`, once there is more than one machine. */
export const onMachine = (config: Config, where: MachineRef): string =>
  where.machine !== undefined || Object.keys(config.machines).length > 0 ? ` on ${machineOf(where)}` : ""

/** The engine that a route leads to, on its machine. */
export const engineOf = ({ machine, engine }: Route): EngineRef => ({ machine, engine: engine.value })

const needsBinding = ({ place, topic }: RoutingFacts) => topic !== undefined && place.chatKind === "group"

const standingContext = (around: RoutingFacts): Sourced<Context> => {
  const { config, place } = around
  const named = (project: string | undefined) => (project === undefined ? undefined : { project })
  return (
    strongest<Context>(
      ["topic", binding(around.topic)],
      ["chat", binding(around.chat)],
      ["project chat", named(projectOfChat(config, place.at.chat))],
      ["config", needsBinding(around) ? undefined : named(config.default_project)],
    ) ?? { source: "default", value: {} }
  )
}

const repliedContext = (replyTo: Said["replyTo"]): Context | undefined => {
  const { origin } = replyTo ?? {}
  if (!origin) return replyTo && footerContext(replyTo.text)
  const { project, branch, folder } = origin
  return { project, branch, ...(folder && { folder }) }
}

const projectsOn = (config: Config, machine: string) =>
  Object.entries(config.projects).flatMap(([alias, project]) => (machineOf(project) === machine ? alias : []))

/** A resume line that names another machine leads to that machine's project, if it has only one. */
const towards = (config: Config, machine: string | undefined, usual: Sourced<Context>): Sourced<Context> => {
  if (machine === undefined || machine === machineOf({ machine: machineOfContext(config, usual.value) })) return usual
  const [project, other] = projectsOn(config, machine)
  return project !== undefined && other === undefined ? { source: "resume line", value: { project } } : usual
}

const elsewhere = (config: Config, machine: string) => {
  const named = projectsOn(config, machine).map((alias) => `/${alias}`)
  const way = named.length > 0 ? `Start the message with its project: ${named.join(", ")}.` : "It has no project."
  return problem(`That session is on the machine \`${machine}\`. ${way}`)
}

/** Directives change the context that the message would otherwise have. */
const contextOf = (base: Sourced<Context>, said: Directives): Sourced<Context> => {
  const { project = base.value.project } = said
  const branch = said.branch ?? (project === base.value.project ? base.value.branch : undefined)
  const sameAsReply = base.source === "reply" && project === base.value.project && branch === base.value.branch
  return (said.project ?? said.branch) && !sameAsReply ? { source: "directive", value: { project, branch } } : base
}

/** The one answer to where and how a message runs, each part with its source. */
export const route = (around: RoutingFacts, { text, replyTo, mentions = [] }: Said): Either.Either<Route, Problem> =>
  Either.gen(function* () {
    const { config } = around
    const engines = around.engines.map(({ engine }) => engine)
    const vocabulary = vocabularyOf(around)
    const replied = repliedContext(replyTo)
    const { resume: typed, rest } = takeResumeLines(text, engines)
    const usual: Sourced<Context> = replied ? { source: "reply", value: replied } : standingContext(around)
    const base = towards(config, typed?.machine, usual)

    // With no project for it to be a branch of, `@word` is only a word.
    const read = (branches: boolean) =>
      Either.map(
        parseDirectives(rest, vocabulary, (name) => branches && !mentions.includes(name)),
        (said) => ({ said, context: contextOf(base, said) }),
      )
    const withBranches = read(true)
    const plain = read(false)
    const projectless = Either.isRight(plain) && plain.right.context.value.project === undefined
    const named = Either.isRight(withBranches) && withBranches.right.context.value.project !== undefined
    const { said, context } = yield* projectless && !named ? plain : withBranches

    const { project } = context.value
    if (project !== undefined && !config.projects[project])
      return yield* Either.left(
        problem(
          `The project \`${project}\` is no longer in the config. Add it again, or choose another with /ctx set.`,
        ),
      )

    const machine = machineOfContext(config, context.value)
    if (typed?.machine !== undefined && typed.machine !== machineOf({ machine }))
      return yield* Either.left(elsewhere(config, typed.machine))
    if (typed && said.engine && said.engine !== typed.engine)
      return yield* Either.left(
        problem(
          `That names \`/${said.engine}\`, but its resume line is ${typed.engine}'s. Keep one and send it again.`,
        ),
      )
    const pointed: Pick<Origin, "engine" | "sessionId" | "runId"> | undefined =
      replyTo?.origin ?? (replyTo && takeResumeLines(replyTo.text, engines).resume)
    const switches = pointed?.engine !== undefined && said.engine !== undefined && said.engine !== pointed.engine
    const moves = replied !== undefined && context.source === "directive"
    // A session belongs to its engine and its folder, so a directive that leaves either leaves the session.
    const session = typed ?? (switches || moves || pointed?.engine === undefined ? undefined : pointed)
    const engine = strongest(
      ["resume line", typed?.engine],
      ["reply", switches ? undefined : pointed?.engine],
      ["directive", said.engine],
      ["topic", around.topic?.engine],
      ["chat", around.chat.engine],
      ["project", config.projects[project ?? ""]?.default_engine],
    ) ?? { source: "config", value: config.default_engine }

    return {
      prompt: said.prompt,
      engine,
      context,
      machine,
      sessionId: session?.sessionId,
      follows: session === pointed && pointed?.sessionId === undefined ? pointed?.runId : undefined,
      fresh: switches && !typed && !moves && (pointed?.sessionId ?? pointed?.runId) !== undefined,
      owner: ownerOf(config, around.place),
      settings: { ...resolveSettings(around, engine.value), engine },
      unbound: needsBinding(around) && context.source === "default",
    }
  })
