import { isAbsolute, relative } from "node:path"
import { code, duration, gist, inline, join, lines, type RichText } from "@untether/chat"
import { isInside } from "@untether/core"
import type { Work, WorkStep } from "../state/activity.ts"

const LONGEST = 300
const PATHS_NAMED = 3
const AGED_FROM = 60_000
const MARKS = { running: "▸", updated: "↻", done: "✓", failed: "✗" }

const shortPath = (path: string, directory: string) =>
  gist(isAbsolute(path) && isInside(directory, path) ? relative(directory, path) || "." : path, 120)

export const describeWork = (work: Work, directory: string): RichText => {
  switch (work.kind) {
    case "command":
      return inline(code(gist(work.command, LONGEST)), Boolean(work.exitCode) && ` (exit ${work.exitCode})`)
    case "tool":
      return join(" ", [`tool: ${gist(work.name, 60)}`, work.target && code(shortPath(work.target, directory))])
    case "search":
      return inline("searched: ", code(gist(work.query, 120)))
    case "subagent":
      return inline("subagent: ", gist(work.task, 120))
    case "files": {
      const named = work.changes
        .slice(0, PATHS_NAMED)
        .map(({ change, path }) => inline(`${change} `, code(shortPath(path, directory))))
      const more = work.changes.length - named.length
      return inline("files: ", join(", ", named), more > 0 && ` and ${more} more`)
    }
  }
}

export const stepLine = ({ work, state }: WorkStep, directory: string): RichText =>
  inline(`${MARKS[state]} `, describeWork(work, directory))

export const describeStep = (step: WorkStep, view: { directory: string; now: number; verbose: boolean }): RichText => {
  const { work, state, since } = step
  const aged = (state === "running" || state === "updated") && view.now - since >= AGED_FROM
  const output = view.verbose && "output" in work && work.output?.trimEnd().slice(-200).split("\n").at(-1)
  return lines(
    inline(stepLine(step, view.directory), aged && ` · ${duration(view.now - since)}`),
    output && inline("   → ", code(gist(output, 160))),
  )
}
