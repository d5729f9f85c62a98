import { collection, engineKey, type Job, LIMITS, NO_CHAT, type Result, type Run } from "@untether/bridge/api"
import { printable } from "@untether/machine"
import { Duration, Effect, Schema } from "effect"

const MOST_NAMED = 50

const DID = {
  undo: "The user undid one of your turns. These files are back as they were before it",
  redo: "The user reversed an undo. These files are again as your turn left them",
  foreign: "The user restored work from another conversation. These files have changed",
}

interface Change {
  readonly way: keyof typeof DID
  readonly paths: ReadonlyArray<string>
}

interface Session extends Pick<Job, "machine" | "engine"> {
  readonly sessionId?: string | undefined
}

const noteOn = ({ way, paths }: Change) => {
  // An `@` after a space would make an engine pull a file in.
  const names = paths
    .slice(0, MOST_NAMED)
    .map((path) => JSON.stringify(printable(path)).replace(/(?<=\s)@/g, "\\u0040"))
  const more = paths.length > MOST_NAMED ? ` and ${paths.length - MOST_NAMED} more` : ""
  return `[${DID[way]}: ${names.join(", ")}${more}. Read them again before you rely on them.]`
}

/** What each session has yet to be told of undone work. */
export const makeNotes = Effect.gen(function* () {
  const notes = yield* collection("review-notes", Schema.Array(Schema.String), Duration.days(LIMITS.historyDays))
  const owed = (key: string) => Effect.map(notes.get(NO_CHAT, key), (found) => found ?? [])

  return {
    add: Effect.fnUntraced(function* ({ sessionId, ...engine }: Session, done: Change) {
      const key = engineKey(engine, sessionId)
      if (sessionId !== undefined) yield* notes.set(NO_CHAT, key, [...(yield* owed(key)), noteOn(done)])
    }),
    /** Text in front of a slash command would keep the engine from running it. */
    give: Effect.fnUntraced(function* (run: Run) {
      const { prompt } = run.job
      const { resumes } = run.status
      if (resumes === undefined || (!prompt.literal && prompt.text.startsWith("/"))) return undefined
      const all = yield* owed(engineKey(run.job, resumes))
      return all.length === 0 ? undefined : all.join("\n")
    }),
    /** A note stays owed until a prompt that carried it has reached the agent. */
    settle: Effect.fnUntraced(function* ({ job, status }: Run, { outcome }: Result) {
      const { notes: told = [], promptAccepted, resumes } = status
      if (told.length === 0 || !(promptAccepted || outcome === "done")) return
      const key = engineKey(job, resumes)
      yield* notes.set(
        NO_CHAT,
        key,
        (yield* owed(key)).filter((note) => !told.some((text) => text.includes(note))),
      )
    }),
  }
})
export type Notes = Effect.Effect.Success<typeof makeNotes>
