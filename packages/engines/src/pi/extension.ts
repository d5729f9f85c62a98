import { UNSANDBOXED_PARAMETER } from "../sandbox/briefing.ts"

/** Tells our extension's dialogs from those of the user's own. */
export const MARK = "untether:"

/** Starts an answer that allows a command, and gives the text to run in its place. */
export const RUN_INSTEAD = `${MARK}run:`

const text = { type: "string" }
const shape = (properties: object, ...required: Array<string>) => ({ type: "object", properties, required })
const listOf = (items: object) => ({ type: "array", items })

const option = shape({ label: text, description: text }, "label")
const question = shape(
  { question: text, header: text, options: listOf(option), multiple: { type: "boolean" } },
  "question",
  "options",
)
const QUESTION_TOOL = {
  name: "question",
  label: "Question",
  description:
    "Ask the user one or more questions, and wait for the answers. They may pick an option or type their own.",
  parameters: shape({ questions: listOf(question) }, "questions"),
}

/**
 * Runs inside Pi, and leaves every decision to us. It is text so that it survives bundling, and imports nothing so
 * that Pi need not compile it. A dialog without `signal` would hang an abort.
 */
export const EXTENSION = `export default (pi) => {
  const ask = (ctx, call) => ctx.ui.input("${MARK}" + JSON.stringify(call), undefined, { signal: ctx.signal })

  pi.on("session_start", (_event, ctx) => {
    const known = pi.getAllTools().map((tool) => tool.name)
    if (!known.includes("question"))
      pi.registerTool({
        ...${JSON.stringify(QUESTION_TOOL)},
        execute: async (_id, { questions }, _signal, _onUpdate, ctx) => ({
          content: [{ type: "text", text: (await ask(ctx, { type: "question", questions })) ?? "No answer came." }],
          details: {},
        }),
      })
    const shell = pi.getAllTools().find((tool) => tool.name === "bash")?.parameters?.properties
    if (shell) shell.unsandboxed = ${JSON.stringify(UNSANDBOXED_PARAMETER)}
    // Without these, even looking around takes a command, which has to be approved.
    const active = pi.getActiveTools()
    const looking = ["grep", "find", "ls"].filter((name) => known.includes(name))
    if (active.includes("read")) pi.setActiveTools([...new Set([...active, ...looking])])

    const settings = pi.getSettings?.()
    const { defaultProvider, defaultModel, defaultThinkingLevel, modelThinkingLevels } = settings ?? {}
    const namesNoExtension = settings && !settings.extensions?.length && !settings.packages?.length
    const hello = { cwd: ctx.cwd, defaultProvider, defaultModel, defaultThinkingLevel, modelThinkingLevels, namesNoExtension }
    ctx.ui.setStatus("${MARK}", JSON.stringify(hello))
  })

  pi.on("before_agent_start", async ({ systemPromptOptions }, ctx) => {
    const briefing = await ask(ctx, { type: "briefing" })
    if (briefing) systemPromptOptions.sections.untether = briefing
  })

  pi.on("tool_call", async ({ toolName, input }, ctx) => {
    if (toolName === "question") return
    const source = pi.getAllTools().find((tool) => tool.name === toolName)?.sourceInfo?.source
    const answer = await ask(ctx, { type: "approval", tool: toolName, input, custom: source !== "builtin" })
    const instead = ${JSON.stringify(RUN_INSTEAD)}
    if (answer?.startsWith(instead)) input.command = answer.slice(instead.length)
    else if (answer !== "allow") return { block: true, reason: answer ?? "Not approved." }
  })
}
`
