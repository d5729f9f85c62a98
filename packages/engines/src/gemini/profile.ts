import { readFile } from "node:fs/promises"
import type { ActionDetail, Request } from "@untether/core"
import { Effect } from "effect"
import type { Call, Profile } from "../acp/profile.ts"
import type { Update } from "../acp/schema.ts"
import { approvalOf, describeCall } from "../acp/tools.ts"
import { NAMES } from "./about.ts"

/**
 * Above `plan`, we decide. Gemini's own `autoEdit` and `yolo` fail in an untrusted folder, and would not ask about git
 * hooks or a private path.
 */
const MODES: Profile["modes"] = {
  plan: ["plan"],
  ask: ["default"],
  edits: ["default"],
  sandbox: [],
  auto: ["default"],
  full: ["default"],
}

const retryNotice = (thought: string) => {
  const [, attempt, wait] = /^\[Retry (\d+\/\d+)\].*Retrying in (\d+s)\.\.\.$/s.exec(thought) ?? []
  if (attempt) return `The provider did not answer. Trying again in ${wait} (${attempt}).`
  if (thought.startsWith("_[Stream interrupted")) return "The reply was cut off. Trying again."
}

/** Gemini passes off a change of mode as answer text, and a retry as a thought. */
const normalise = (update: Update): Update => {
  if (update.sessionUpdate === "agent_message_chunk") {
    const currentModeId = /^\[MODE_UPDATE\] (\w+)$/.exec(update.content.text ?? "")?.[1]
    if (currentModeId) return { sessionUpdate: "current_mode_update", currentModeId }
  }
  // It lists subcommands too.
  if (update.sessionUpdate === "available_commands_update")
    return { ...update, availableCommands: update.availableCommands.filter(({ name }) => !name.includes(" ")) }
  const text = update.sessionUpdate === "agent_thought_chunk" && retryNotice(update.content.text ?? "")
  return text ? { sessionUpdate: "retry", text } : update
}

/** A call's id is the only place where its tool is named. */
const toolOf = ({ toolCallId }: Call) => /^(\w+?)(?:__|-\d)/.exec(toolCallId)?.[1]

const describe = (call: Call, cwd: string): ActionDetail | undefined => {
  const { title = "" } = call
  switch (toolOf(call)) {
    case "exit_plan_mode":
      return undefined
    case "invoke_agent":
      return { kind: "subagent", task: title || "Subagent" }
    case "google_web_search":
      return { kind: "search", query: title }
    default:
      return describeCall(call, cwd)
  }
}

const PLAN_TITLE = "Requesting plan approval for: "

const request = (call: Call, cwd: string): Effect.Effect<Request> => {
  if (call.kind !== "other" || !call.title?.startsWith(PLAN_TITLE))
    return Effect.map(approvalOf(call, cwd), (approval) => ({ ...approval, tool: toolOf(call) ?? approval.tool }))
  const path = call.title.slice(PLAN_TITLE.length)
  return Effect.tryPromise(() => readFile(path, "utf8")).pipe(
    Effect.orElseSucceed(() => `The plan is in \`${path}\`, which could not be read.`),
    Effect.map((text) => ({ kind: "plan", text })),
  )
}

export const profile: Profile = { ...NAMES, modes: MODES, normalise, describe, request }
