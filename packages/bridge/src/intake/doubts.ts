// What is asked about before a message is acted on. Each gives true if it has held the message back.

import { Configuration } from "@untether/config"
import { Effect } from "effect"
import { EngineCommands, menuName } from "../machines/engine-commands.ts"
import { Machines } from "../machines/machines.ts"
import type { Arrival } from "../routing/arrival.ts"
import { branchDoubt } from "../routing/branch-doubt.ts"
import type { Context } from "../routing/footer-lines.ts"
import { describeContext, engineOf, type Route } from "../routing/route.ts"
import { type Routed, UNBOUND } from "../routing/router.ts"
import { namesMeantBy } from "../routing/typos.ts"
import { holdBack, type Question } from "./held.ts"

export const MOST_PROJECT_BUTTONS = 12

/** A leading `/word` that is one typo from a name of ours, or that comes with a task and may have meant a project. */
export const doubtName = Effect.fnUntraced(function* (arrival: Arrival, route: Route, names: ReadonlyArray<string>) {
  const [, word, task] = /^\/([\w-]{1,33})(?:\s+(\S)|$)/.exec(route.prompt) ?? []
  const { text } = arrival.message
  // After a directive, a command's name is part of the prompt.
  if (word === undefined || arrival.settled?.includes("name") || !text.trimStart().startsWith(`/${word}`)) return false
  const engine = route.engine.value
  if (yield* (yield* EngineCommands).has(engineOf(route), menuName(word))) return false

  const config = yield* (yield* Configuration).current
  const meant = namesMeantBy(word.toLowerCase(), names)
  const where = describeContext(config, route.context.value)
  const others = Object.keys(config.projects).filter((alias) => alias !== route.context.value.project)
  const mayMeanProject = task !== undefined && route.context.source !== "reply" && (where ?? others[0]) !== undefined
  if (meant.length === 0 && !mayMeanProject) return false
  const offered = meant.length > 0 ? meant : others.slice(0, MOST_PROJECT_BUTTONS)
  yield* holdBack(arrival, {
    doubt: "name",
    ask:
      meant.length > 0
        ? `Did you mean ${meant.map((name) => `\`/${name}\``).join(" or ")}?`
        : `\`/${word}\` is not a project, or a command that ${engine} has listed. As typed, this runs in ${where ? `\`${where}\`` : "untether's own folder"}.`,
    choices: [
      ...offered.map((name) => ({ label: `/${name}`, text: text.replace(`/${word}`, () => `/${name}`) })),
      { label: `Send to ${engine} as typed` },
    ],
  })
  return true
})

/** Holds the first prompt of an unbound topic, so that one tap binds the topic and runs it. */
export const askForProject = (arrival: Arrival, aliases: ReadonlyArray<string>) =>
  holdBack(arrival, {
    ask: `${UNBOUND} Or tap one, and this runs there.`,
    choices: aliases
      .slice(0, MOST_PROJECT_BUTTONS)
      .map((alias) => ({ label: alias, text: `/${alias} ${arrival.message.text}` })),
  })

/** What else a new `@word` could be, if anything. */
const otherReading = (word: string, { place, message }: Arrival) => {
  if (/\.[a-z]\w{0,4}$/i.test(word) || /[,:;!?]$/.test(word)) return "a file"
  const addresses = /^\w+$/.test(word) && message.text.trimStart().startsWith(`@${word}`)
  return place.chatKind === "group" && addresses ? "a person" : undefined
}

/** The question to ask about a typed `@branch`, if there is one. In a prompt, it may have been no branch at all. */
const branchQuestion = Effect.fnUntraced(function* (arrival: Arrival, context: Context, inPrompt: boolean) {
  const { project: alias = "", branch } = context
  const { text } = arrival.message
  const typed = `@${branch}`
  const project = (yield* (yield* Configuration).current).projects[alias]
  if (!project || branch === undefined || arrival.settled?.includes("branch") || !text.includes(typed)) return undefined
  const other = inPrompt ? otherReading(branch, arrival) : undefined
  const doubt = yield* branchDoubt({ project: alias, branch }, project.alias, other)
  if (!doubt) return undefined
  const saying = (word: string) => text.replace(typed, () => word)
  const question: Question = {
    doubt: "branch",
    ask: doubt.ask,
    choices: [
      ...doubt.meant.map((name) => ({ label: `Use @${name}`, text: saying(`@${name}`) })),
      ...(other ? [{ label: "Not a branch: run it", text: saying(`\`${typed}\``) }] : []),
      { label: `Create ${typed}` },
    ],
  }
  return question
})

/** A command's typed `@branch` that would be created, though it is a slip away from one that exists. */
export const doubtBranch = Effect.fnUntraced(function* (arrival: Arrival, context: Context) {
  const question = yield* branchQuestion(arrival, context, false)
  if (question) yield* holdBack(arrival, question)
  return question !== undefined
})

/**
 * The same for a prompt, which is never refused because its machine is away. It gives the route to go on with, whose
 * guess is checked when the machine is back, or nothing if it has held the message back.
 */
export const doubtPromptBranch = Effect.fnUntraced(function* (arrival: Arrival, route: Routed) {
  const { branch } = route.context.value
  const isTyped = branch !== undefined && route.context.source === "directive"
  if (!isTyped || !arrival.message.text.includes(`@${branch}`)) return route
  if (arrival.settled?.includes("branch")) return { ...route, guess: undefined }
  const ask = branchQuestion(arrival, route.context.value, true)
  const question = route.guess ? "unasked" : yield* (yield* Machines).unlessAway(route, ask, () => "unasked" as const)
  if (question === undefined) return route
  if (question !== "unasked") return yield* Effect.as(holdBack(arrival, question), undefined)
  const { otherwise = { word: branch } } = route.guess ?? {}
  return { ...route, guess: { otherwise, mayBe: otherReading(branch, arrival) } }
})
