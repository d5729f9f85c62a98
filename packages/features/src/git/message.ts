// Proposes a message for a commit or a pull request. No model is asked.
import { basename } from "node:path"
import { History, type Origin, Secrets } from "@untether/bridge/api"
import { cleanText, clip } from "@untether/chat"
import { type Commits, type GitPlan, printable, sawNoChange } from "@untether/machine"
import { Effect, String as Str } from "effect"
import { records, type TurnRecord } from "../review/records.ts"

const LONGEST_SUBJECT = 72
const LONGEST_POINT = 200
const MOST_POINTS = 12

type CommitPlan = Extract<GitPlan, { readonly _tag: "Commit" }>

const firstSentence = (text: string) =>
  cleanText(text)
    .trim()
    .replace(/(?<=[^\s.]{3})[.!?](\s.*)?$/, "")

const bullets = (points: ReadonlyArray<string>) => points.map((point) => `- ${clip(point, LONGEST_POINT)}`).join("\n")

/** The first request is the subject, and those that followed it are the body. */
export const commitMessage = (requests: ReadonlyArray<string>, paths: ReadonlyArray<string>) => {
  const [first, ...rest] = [...new Set(requests.map(firstSentence).filter(Boolean))].map(Str.capitalize)
  const others = paths.length > 1 ? ` and ${paths.length - 1} more` : ""
  const subject =
    first ?? `Update ${cleanText(printable(basename(paths[0] ?? "files"))).replaceAll("\n", " ")}${others}`
  const points = [...(subject.length > LONGEST_SUBJECT ? [subject] : []), ...rest].slice(0, MOST_POINTS)
  return [clip(subject, LONGEST_SUBJECT), bullets(points)].filter(Boolean).join("\n\n")
}

export const pullRequestMessage = ({ count, subjects }: Commits) => {
  const points = subjects.slice(0, MOST_POINTS)
  const more = count > points.length ? [`and ${count - points.length} more`] : []
  return [clip(subjects[0] ?? "", LONGEST_POINT), count > 1 && bullets([...points, ...more])]
    .filter(Boolean)
    .join("\n\n")
}

/** A turn's title is only the start of what was typed. Its prompt has the rest of that line, among added context. */
const requestOf = Effect.fnUntraced(function* ({ id, title }: TurnRecord) {
  const prompt = (yield* (yield* History).get(id))?.prompt ?? ""
  const start = prompt.indexOf(title.replace(/…$/, "").slice(0, 12))
  return start < 0 ? title : (prompt.slice(start, start + 2 * LONGEST_POINT).split("\n")[0] ?? title)
})

/** From the turns that changed files in this directory since its last commit. */
export const proposeCommit = Effect.fnUntraced(function* (
  chat: string,
  { machine }: Origin,
  { directory, head, files, uncertain }: CommitPlan,
) {
  const turns = (yield* (yield* records).turns.list(chat))
    .map(({ value }) => value)
    .filter(
      ({ before, after, passed, machine: its }) =>
        its === machine &&
        before?.directory === directory &&
        before.head?.commit === head.commit &&
        after &&
        !passed &&
        !sawNoChange({ before, after }),
    )
    .sort((one, other) => Number.parseInt(one.before?.id ?? "", 10) - Number.parseInt(other.before?.id ?? "", 10))
  const requests = yield* Effect.forEach(turns, requestOf)
  return yield* (yield* Secrets).redact(commitMessage(requests, [...files.map(({ path }) => path), ...uncertain]))
})
