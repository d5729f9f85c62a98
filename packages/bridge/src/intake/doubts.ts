// What is asked about before a message is acted on. Each gives true if it has held the message back.
import { Configuration } from "@untether/config"
import { Workspace } from "@untether/machine"
import { Effect } from "effect"
import { EngineCommands, menuName } from "../machines/engine-commands.ts"
import type { Arrival } from "../routing/arrival.ts"
import type { Context } from "../routing/footer-lines.ts"
import { describeContext, type Route } from "../routing/route.ts"
import { Router, UNBOUND } from "../routing/router.ts"
import { holdBack } from "./held.ts"
import { branchesMeantBy, meantBy } from "./typos.ts"

export const MOST_PROJECT_BUTTONS = 12

/** A leading `/word` that is one typo from a name of ours, or that comes with a task and may have meant a project. */
export const doubtName = Effect.fnUntraced(function* (arrival: Arrival, route: Route, names: ReadonlyArray<string>) {
  const [, word, task] = /^\/([\w-]{1,33})(?:\s+(\S)|$)/.exec(route.prompt) ?? []
  const { text } = arrival.message
  // After a directive, a command's name is part of the prompt.
  if (word === undefined || arrival.settled?.includes("name") || !text.trimStart().startsWith(`/${word}`)) return false
  const engine = route.engine.value
  if (yield* (yield* EngineCommands).has(engine, menuName(word))) return false

  const config = yield* (yield* Configuration).current
  const meant = meantBy(word.toLowerCase(), names)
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

/**
 * A typed `@branch` that would be created, though it is a slip away from one that exists. In a prompt, it may also
 * have been no branch at all.
 */
export const doubtBranch = Effect.fnUntraced(function* (arrival: Arrival, context: Context, inPrompt = false) {
  const { project: alias = "", branch } = context
  const { text } = arrival.message
  const typed = `@${branch}`
  const project = (yield* (yield* Configuration).current).projects[alias]
  if (!project || branch === undefined || arrival.settled?.includes("branch") || !text.includes(typed)) return false
  const found = yield* Effect.either((yield* Router).directoryOf(context, { existingOnly: true }))
  if (found._tag === "Right") return false
  // If git fails, the run will say so.
  const branches = yield* Effect.orElseSucceed((yield* Workspace).branches(project.path), () => [branch])
  if (branches.includes(branch)) return false
  const meant = branchesMeantBy(branch, branches)
  const other = inPrompt ? otherReading(branch, arrival) : undefined
  if (meant.length === 0 && !other) return false
  const saying = (word: string) => text.replace(typed, () => word)
  const guess =
    meant.length > 0 ? `Did you mean ${meant.map((name) => `\`${name}\``).join(" or ")}?` : `Is it ${other}?`
  yield* holdBack(arrival, {
    doubt: "branch",
    ask: `\`${project.alias}\` has no branch \`${branch}\`. ${guess}`,
    choices: [
      ...meant.map((name) => ({ label: `Use @${name}`, text: saying(`@${name}`) })),
      ...(other ? [{ label: "Not a branch: run it", text: saying(`\`${typed}\``) }] : []),
      { label: `Create ${typed}` },
    ],
  })
  return true
})
