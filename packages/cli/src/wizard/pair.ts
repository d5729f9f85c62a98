import { randomBytes } from "node:crypto"
import * as Prompt from "@effect/cli/Prompt"
import { checkTopics } from "@untether/telegram/lookups"
import { Effect } from "effect"
import { renderUnicodeCompact } from "uqr"
import { print, warn } from "../shell.ts"
import { awaitMessage } from "./bot.ts"

export type Mode = "assistant" | "workspace" | "handoff"

/** White on black whatever the terminal's theme, or a camera may not read it. */
const qrCode = (link: string) => renderUnicodeCompact(link, { border: 2 }).replace(/^.+$/gm, "\x1b[97;40m$&\x1b[0m")

/** Anyone can write to a bot, so it pairs only with whoever sends the code that is on this screen. */
const pair = Effect.fnUntraced(function* (username: string, inGroup: boolean) {
  const code = randomBytes(8).toString("hex")
  const link = `https://t.me/${username}?${inGroup ? `startgroup=${code}&admin=manage_topics` : `start=${code}`}`
  const invitation = [
    qrCode(link),
    inGroup
      ? "Make a group with Topics turned on. Then scan this code, or open the link, to add the bot as an admin:"
      : "Scan this code, or open the link, and tap Start:",
    `  ${link}`,
    inGroup ? "Or send this in the group, as yourself and not anonymously:" : `Or send this to @${username}:`,
    `  /start${inGroup ? `@${username}` : ""} ${code}`,
    "Waiting…",
  ]
  const { at, sender } = yield* awaitMessage(print(`\n${invitation.join("\n")}`), ({ text }) => text.includes(code))
  yield* print(`Paired with user ${sender} in chat ${at.chat}.`)
  return { chat: at.chat, sender }
})

const whatNext = Prompt.select({
  message: "What next?",
  choices: [
    { title: "Check again", value: "check" },
    { title: "Pair again", description: "turning Topics on can change a group's id", value: "pair" },
    { title: "Use assistant mode", value: "assistant" },
  ],
})

/** Finds the chat and its owner. A workspace whose chat cannot hold topics may end up an assistant. */
export const findChat = Effect.fnUntraced(function* (username: string, mode: Mode) {
  let paired = yield* pair(username, mode === "workspace")
  while (mode === "workspace") {
    const problem = yield* Effect.catchAll(checkTopics(paired.chat), ({ message }) =>
      Effect.succeed({ severity: "error", message }),
    )
    if (problem) yield* warn(problem.message)
    if (problem?.severity !== "error") break
    const next = yield* whatNext
    if (next === "assistant") return { ...paired, mode: next }
    if (next === "pair") paired = yield* pair(username, true)
  }
  return { ...paired, mode }
})
