import type { Transport } from "@untether/chat"
import { Effect, Schema } from "effect"
import { clipped } from "./content.ts"
import { asTransportError, says } from "./errors.ts"
import { patiently, request } from "./request.ts"

type Menu = Parameters<Transport["Type"]["setMenu"]>[0]

const MOST_COMMANDS = 100
/** Telegram also limits a menu's size, by a figure that it does not publish. These bytes of text are well within it. */
const MOST_BYTES = 4000
const FEWEST_BYTES = 1000
const DESCRIPTION_LENGTHS = [256, 80, 64, 48, 40, 32, 24, 16]
const SHORTEST = 8

const sizeOf = (commands: ReadonlyArray<{ readonly command: string; readonly description: string }>) =>
  commands.reduce((sum, { command, description }) => sum + Buffer.byteLength(command + description), 0)

/** The longest descriptions are shortened first. Only then are commands left out, from the end. */
export const fitMenu = (menu: Menu, mostBytes: number) => {
  // One name that Telegram does not take would cost the whole menu.
  const valid = menu.filter(({ name }) => /^[a-z0-9_]{1,32}$/.test(name)).slice(0, MOST_COMMANDS)
  const clippedTo = (length: number) =>
    valid.map(({ name, description }) => ({ command: name, description: clipped(description.trim() || name, length) }))
  const commands = clippedTo(DESCRIPTION_LENGTHS.find((length) => sizeOf(clippedTo(length)) <= mostBytes) ?? SHORTEST)
  return commands.filter((_, index) => sizeOf(commands.slice(0, index + 1)) <= mostBytes)
}

export const setMenu = Effect.fnUntraced(function* (menu: Menu) {
  for (let commands = fitMenu(menu, MOST_BYTES); ; ) {
    const outcome = yield* Effect.either(patiently(request("setMyCommands", { commands }, Schema.Unknown)))
    if (outcome._tag === "Right") return
    const smaller = sizeOf(commands) * 0.75
    if (!says(/BOT_COMMANDS_TOO_MUCH/i)(outcome.left) || smaller < FEWEST_BYTES)
      return yield* asTransportError(outcome.left)
    commands = fitMenu(menu, smaller)
  }
})
