import type { EngineCommand, Prompt } from "@untether/core"
import { Effect } from "effect"
import { COMPACT } from "../compaction.ts"
import { Skills } from "./schema.ts"
import type { Server } from "./server.ts"

const skills = (server: Server, cwd: string): Effect.Effect<ReadonlyArray<EngineCommand>> =>
  server.request("skills/list", { cwds: [cwd] }, Skills).pipe(
    Effect.map(({ data }) => data.flatMap((entry) => entry.skills).filter(({ enabled }) => enabled)),
    Effect.map((all) => all.map(({ name, description }) => ({ name, description }))),
    Effect.orElseSucceed(() => []),
  )

export const commands = (server: Server, cwd: string) => Effect.map(skills(server, cwd), (all) => [COMPACT, ...all])

/** The slash command that the user typed. To Codex itself, these are plain text. */
export const commandIn = ({ text, literal }: Prompt) => (literal ? undefined : /^\/(\S+)/.exec(text)?.[1])

export const plainInput = ({ text, images = [] }: Prompt) => [
  { type: "text", text },
  ...images.map(({ mimeType, data }) => ({ type: "image", url: `data:${mimeType};base64,${data}` })),
]

/** A prompt as Codex takes it. It calls for a skill with `$name`. */
export const inputOf = Effect.fnUntraced(function* (server: Server, cwd: string, prompt: Prompt) {
  const command = commandIn(prompt)
  const isSkill = command !== undefined && (yield* skills(server, cwd)).some(({ name }) => name === command)
  return plainInput(isSkill ? { ...prompt, text: `$${prompt.text.slice(1)}` } : prompt)
})
