// The second half of a double tap lands on whatever has taken the tapped button's place. So a button that acts shares
// its row with one that does not, and is never on the side of the button that led to it.
import type { Button } from "@untether/chat"
import type { GitStep } from "@untether/machine"
import type { Side } from "./records.ts"

export const STEPS = {
  commit: { _tag: "Commit" },
  push: { _tag: "Push" },
  pushbase: { _tag: "Push", ofBase: true },
  pr: { _tag: "PullRequest" },
  merge: { _tag: "Merge" },
  remove: { _tag: "Remove" },
} as const satisfies Record<string, GitStep>
export type StepName = keyof typeof STEPS

export const isStepName = (name: string): name is StepName => Object.hasOwn(STEPS, name)

export const nameOf = (step: GitStep): StepName => {
  if (step._tag === "Push") return step.ofBase ? "pushbase" : "push"
  return ({ Commit: "commit", PullRequest: "pr", Merge: "merge", Remove: "remove" } as const)[step._tag]
}

export const opposite = (side: Side): Side => (side === "left" ? "right" : "left")

/** Its data is `git:<action>.<detail>:<id>`. */
export const button = (label: string, id: string, action: string, detail: string | number = ""): Button => ({
  label,
  data: `git:${action}.${detail}:${id}`,
})

export const rowWith = (side: Side, placed: Button, other: Button) =>
  side === "left" ? [placed, other] : [other, placed]
