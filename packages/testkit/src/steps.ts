/** One `[[name: first | rest | ...]]` of a prompt that scripts a model or an engine. */
export interface Step {
  readonly name: string
  /** All that follows the colon. */
  readonly argument: string
  readonly first: string
  readonly rest: ReadonlyArray<string>
}

const STEP = /\[\[(\w+)(?::([\s\S]*?))?\]\](?!\])/g

export const stepsOf = (prompt: string): ReadonlyArray<Step> =>
  Array.from(prompt.matchAll(STEP), ([, name = "", given = ""]) => {
    const argument = given.trim()
    const [first = "", ...rest] = argument.split(" | ")
    return { name, argument, first, rest }
  })

export const withoutSteps = (prompt: string): string => prompt.replace(STEP, "").trim()
