import type { ActionDetail } from "@untether/core"
import { COMPACTING } from "../compaction.ts"
import { commandOutput } from "../output.ts"
import { withoutPrelude } from "./prelude.ts"
import type { Item } from "./schema.ts"

/** Only the system's shells: the model may name any program as its shell, and then that must show. */
const WRAPPER = /^(?:\/usr(?:\/local)?|\/opt\/homebrew)?\/bin\/(?:ba|z)?sh -l?c /
const QUOTED_PART = /'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"|([^\s'"\\]+)/gsy

/** The script inside `bash -lc '…'`. Codex's own `commandActions` will not do: they leave parts of a pipeline out. */
export const bareCommand = (command: string): string => {
  const word = command.replace(WRAPPER, "")
  if (word === command) return command
  const parts = [...word.matchAll(QUOTED_PART)]
  if (parts.reduce((length, [part]) => length + part.length, 0) !== word.length) return command
  const script = parts
    .map(([, single, double, bare]) => single ?? bare ?? double?.replace(/\\([$`"\\])/g, "$1"))
    .join("")
  return withoutPrelude(script)
}

/** How an item shows in progress. */
export const detailOf = (item: Item): ActionDetail => {
  switch (item.type) {
    case "agentMessage":
    case "plan":
      return { kind: "text", text: item.text }
    case "commandExecution": {
      const output = commandOutput(item.aggregatedOutput)
      return { kind: "command", command: bareCommand(item.command), exitCode: item.exitCode, output }
    }
    case "fileChange":
      return { kind: "files", changes: item.changes.map(({ path, kind }) => ({ path, change: kind.type })) }
    case "mcpToolCall":
      return { kind: "tool", name: `${item.server}.${item.tool}`, mcp: true }
    case "webSearch":
      return { kind: "search", query: item.query }
    case "imageView":
      return { kind: "tool", name: "View image", target: item.path }
    case "imageGeneration":
      return { kind: "tool", name: "Generate image" }
    case "subAgentActivity":
      return { kind: "subagent", task: item.agentPath.replace(/^\/root\//, "") }
    case "collabAgentToolCall":
      return { kind: "subagent", task: item.prompt ?? item.tool }
    case "contextCompaction":
      return COMPACTING
  }
}

/** The threads of the subagents that an item speaks of. */
export const subagentsOf = (item: Item): ReadonlyArray<string> =>
  item.type === "subAgentActivity"
    ? [item.agentThreadId]
    : item.type === "collabAgentToolCall"
      ? item.receiverThreadIds
      : []
