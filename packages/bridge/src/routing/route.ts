import type { Config } from "@untether/config"
import { Either } from "effect"
import { type Problem, problem } from "../problem.ts"
import { type Layers, type Resolved, resolveSettings, type Sourced, strongest } from "../settings/resolve.ts"
import type { Choices } from "../store/choices.ts"
import type { Origin } from "../store/origins.ts"
import { type Directives, parseDirectives, type Vocabulary } from "./directives.ts"
import { type Context, footerContext, type ResumeLine, takeResumeLines } from "./footer-lines.ts"
import { ownerOf, type Place, projectOfChat } from "./place.ts"

/** All that is known of a place before a message is read. */
export interface RoutingFacts extends Layers {
  readonly place: Place
  readonly botName: string
}

export interface Said {
  readonly text: string
  readonly replyTo?: { readonly text: string; readonly origin?: Origin | undefined } | undefined
}

export interface Route {
  /** Without directives and resume lines. It may be empty. */
  readonly prompt: string
  readonly engine: Sourced<string>
  readonly context: Sourced<Context>
  /** The session that the message itself points to. */
  readonly sessionId?: string | undefined
  /** The run whose progress message it replies to. */
  readonly follows?: string | undefined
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

const contextOf = (standing: Sourced<Context>, said: Directives, replyTo: Said["replyTo"]): Sourced<Context> => {
  const { project = standing.value.project } = said
  const branch = said.branch ?? (project === standing.value.project ? standing.value.branch : undefined)
  const { origin } = replyTo ?? {}
  return (
    strongest<Context>(
      ["reply", origin ? { project: origin.project, branch: origin.branch } : replyTo && footerContext(replyTo.text)],
      ["directive", (said.project ?? said.branch) ? { project, branch } : undefined],
    ) ?? standing
  )
}

/** The one answer to where and how a message runs, each part with its source. */
export const route = (around: RoutingFacts, { text, replyTo }: Said): Either.Either<Route, Problem> =>
  Either.gen(function* () {
    const { config } = around
    const engines = around.engines.map(({ engine }) => engine)
    const vocabulary = vocabularyOf(around)
    const standing = standingContext(around)
    const { resume: typed, rest } = takeResumeLines(text, engines)

    // With no project for it to be a branch of, `@word` is only a word.
    const read = (branches: boolean) =>
      Either.map(parseDirectives(rest, vocabulary, branches), (said) => ({
        said,
        context: contextOf(standing, said, replyTo),
      }))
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

    // A run that has no session to continue yields to an engine directive.
    const told = replyTo?.origin?.sessionId === undefined && said.engine ? undefined : replyTo?.origin
    const origin = told?.engine === undefined ? undefined : { ...told, engine: told.engine }
    const session = strongest<Partial<ResumeLine> & { readonly engine: string }>(
      ["resume line", typed],
      ["reply", origin],
      ["reply", replyTo && !replyTo.origin ? takeResumeLines(replyTo.text, engines).resume : undefined],
    )
    const engine = strongest(
      [session?.source ?? "reply", session?.value.engine],
      ["directive", said.engine],
      ["topic", around.topic?.engine],
      ["chat", around.chat.engine],
      ["project", config.projects[project ?? ""]?.default_engine],
    ) ?? { source: "config", value: config.default_engine }

    return {
      prompt: said.prompt,
      engine,
      context,
      sessionId: session?.value.sessionId,
      follows: origin && !typed && origin.sessionId === undefined ? origin.runId : undefined,
      owner: ownerOf(config, around.place),
      settings: { ...resolveSettings(around, engine.value), engine },
      unbound: needsBinding(around) && context.source === "default",
    }
  })
