import { untappable } from "@untether/chat"
import type { Config } from "@untether/config"
import { Either } from "effect"
import { projectIn } from "./installation.ts"

/** What `untether notify` sends, and where. A project with no chat of its own works in the main one. */
export const noticeFor = (config: Config, text: string, alias: string | undefined) =>
  Either.map(projectIn(config, alias), (project) => ({
    to: { chat: project?.chat_id ?? config.chat.chat_id },
    body: untappable(text),
    // So that a reply runs in that project.
    origin: project && { project: project.alias.toLowerCase() },
  }))
