import { join, relative } from "node:path"
import { isInside, type Request, realLocation } from "@untether/core"
import { clip } from "@untether/core/text"
import type { DeskSession } from "@untether/machine"
import { Effect } from "effect"
import type { Seat } from "./seat.ts"

const LONGEST = 500

const shortened = (request: Request): Request => {
  if (request.kind === "plan") return { kind: "plan", text: "" }
  if (request.kind === "question")
    return {
      kind: "question",
      questions: request.questions.map(({ text }) => ({ text: clip(text, LONGEST), options: [] })),
    }
  return { kind: "approval", tool: request.tool, access: request.access, subject: clip(request.subject, LONGEST) }
}

/** Gives the function that spells a real path as the deepest of these folders that holds it is spelt. */
export const spellingOf = Effect.fnUntraced(function* (folders: ReadonlyArray<string>) {
  const known = yield* Effect.forEach(folders, (given) => Effect.map(realLocation(given), (real) => ({ given, real })))
  known.sort((a, b) => b.real.length - a.real.length)
  return (path: string) => {
    const folder = known.find(({ real }) => isInside(real, path))
    return folder ? join(folder.given, relative(folder.real, path)) : path
  }
})

export const describeSeat = (
  { engine, terminal, title, turn, blocked }: Seat,
  cwd: string,
  now: number,
): DeskSession => ({
  engine,
  sessionId: terminal.sessionId,
  cwd,
  title: title && clip(title, LONGEST),
  workingMillis: turn && now - turn.startedAt,
  requests: [...(turn?.requests.values() ?? [])].map(({ request }) => shortened(request)),
  blocked: blocked && clip(blocked, LONGEST),
  followed: turn?.view !== undefined,
})
