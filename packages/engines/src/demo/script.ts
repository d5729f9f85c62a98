import { randomUUID } from "node:crypto"
import { readFile, writeFile } from "node:fs/promises"
import { join } from "node:path"
import {
  type ActionDetail,
  type Approval,
  type Bounds,
  capture,
  type Host,
  passesUnasked,
  type Reply,
  type Request,
} from "@untether/core"
import { Effect } from "effect"
import { BUG, SOURCE, TEST } from "./repository.ts"

/** What the script needs of its session. */
interface ScriptContext {
  readonly host: Host
  readonly bounds: Bounds
  readonly show: (id: string, detail: ActionDetail, ok?: boolean) => Effect.Effect<void>
  readonly begin: (id: string, detail: ActionDetail) => Effect.Effect<void>
  readonly ask: (request: Request) => Effect.Effect<Reply>
}

export const DISCLAIMER = "This is a scripted demo with no AI: every prompt gets the same steps."
const STEPS = ["Read the code", "Choose a change", `Edit ${SOURCE}`, "Run the test"]
const COMMAND = "node --test"
const VERSIONS = [
  { label: "Compare as numbers", line: "  const sorted = [...numbers].sort((a, b) => a - b)" },
  { label: "Use a typed array", line: "  const sorted = Float64Array.from(numbers).sort()" },
  { label: "Put the bug back", line: BUG },
]

/** One turn's work, in place of a model's. It returns the answer. */
export const perform = Effect.fnUntraced(function* ({ host, bounds, show, begin, ask }: ScriptContext) {
  const { cwd } = bounds
  const path = join(cwd, SOURCE)
  const reach = (step: number) =>
    show("todo", {
      kind: "todo",
      items: STEPS.map((text, index) => ({
        text,
        status: index < step ? "done" : index === step ? "active" : "pending",
      })),
    })
  const allowed = Effect.fnUntraced(function* (request: Omit<Approval, "kind">) {
    const approval: Approval = { kind: "approval", ...request }
    return (yield* passesUnasked(approval, bounds)) || (yield* ask(approval))._tag === "Approve"
  })
  const read = (name: string) =>
    Effect.zipLeft(
      Effect.tryPromise({ try: () => readFile(join(cwd, name), "utf8"), catch: (error) => error }),
      show(randomUUID(), { kind: "tool", name: "read", target: name }),
    )

  yield* show("intro", { kind: "notice", text: DISCLAIMER })
  yield* reach(0)
  yield* read(TEST)
  const source = yield* read(SOURCE)
  const current = VERSIONS.find(({ line }) => source.split("\n").includes(line))
  if (!current) return `\`${SOURCE}\` no longer fits my script. Run \`git restore .\` there, then try again.`
  const finding =
    current.line === BUG ? "`median` sorts its numbers as text, so 10 comes before 9." : "`median` is fixed already."
  if (bounds.level === "plan")
    return `${finding}\n\n**Plan**\n\n1. Change how \`${SOURCE}\` sorts.\n2. Run \`${COMMAND}\`.`

  yield* reach(1)
  const others = VERSIONS.filter((version) => version !== current)
  const options = others.map(({ label }) => ({ label }))
  const reply = yield* ask({ kind: "question", questions: [{ text: `${finding} What should I do?`, options }] })
  const chosen = others.find(({ label }) => reply._tag === "Answer" && reply.answers[0]?.includes(label))
  if (!chosen) return "I can only follow one of my own options, so I changed nothing."

  yield* reach(2)
  const diff = `-${current.line}\n+${chosen.line}`
  if (!(yield* allowed({ tool: "edit", access: "edit", subject: path, paths: [path], diff })))
    return "You denied the edit, so I changed nothing."
  const edited = source.replace(current.line, chosen.line)
  yield* Effect.uninterruptible(Effect.tryPromise({ try: () => writeFile(path, edited), catch: (error) => error }))
  yield* show("edit", { kind: "files", changes: [{ path, change: "update" }] })
  const summary = `I changed \`${SOURCE}\`:\n\n\`\`\`diff\n${diff}\n\`\`\``

  yield* reach(3)
  if (!(yield* allowed({ tool: "shell", access: "command", subject: COMMAND })))
    return `${summary}\n\nYou denied \`${COMMAND}\`, so the change is **not tested**.`
  yield* begin("test", { kind: "command", command: COMMAND })
  const { code } = yield* capture(host, { command: process.execPath, args: ["--test"], cwd })
  yield* show("test", { kind: "command", command: COMMAND, exitCode: code ?? undefined }, code === 0)
  yield* reach(STEPS.length)
  return `${summary}\n\nThe test now **${code === 0 ? "passes" : "fails"}**.`
})
