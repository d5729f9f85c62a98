import type { Approval } from "@untether/core"
import type { Grant } from "./grants.ts"

/** Test and build commands. A `*` is any one word, such as a script's name, which then belongs to the kind. */
const KINDS = [
  ...["npm", "pnpm", "yarn", "bun"].flatMap((program) => [`${program} test`, `${program} run *`]),
  ...["test", "build", "check", "clippy"].map((subcommand) => `cargo ${subcommand}`),
  ...["test", "build", "vet"].map((subcommand) => `go ${subcommand}`),
  ...["pytest", "python -m pytest", "python3 -m pytest", "uv run pytest"],
  ...["node --test", "dotnet test", "dotnet build", "swift test", "swift build", "mix test"],
]

/** The kind of a simple command, such as `npm run lint`, if it is one that can be allowed for a session. */
export const kindFor = (approval: Approval, extra: ReadonlyArray<string>): Grant | undefined => {
  const { words, folder, concern, rule, opaque } = approval
  if (!words || concern || rule || opaque) return undefined
  const fits = (part: string, at: number) => (part === "*" ? /^\w[\w:./-]*$/.test(words[at] ?? "") : part === words[at])
  const parts = [...KINDS, ...extra].map((kind) => kind.trim().split(/\s+/)).find((kind) => kind.every(fits))
  if (!parts) return undefined
  const covers = `${words.slice(0, parts.length).join(" ")} …`
  return { key: JSON.stringify({ kind: covers, folder }), covers, label: folder ? `${covers} in ${folder}` : covers }
}

/** Whether "the rest of this turn" covers a request. What has more at stake than it shows still asks. */
export const isRoutine = ({ concern, rule }: Approval): boolean => !concern && !rule
