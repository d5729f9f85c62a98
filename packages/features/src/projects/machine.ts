import { Machines } from "@untether/bridge/api"
import { Effect } from "effect"

/** Takes a closing `on <machine>` off a command's arguments. Any other ending is part of a path, and stays. */
export const takeMachine = Effect.fnUntraced(function* (args: string) {
  const machines = yield* Machines
  const words = args.split(/(?<=\S)(?=\s)/)
  const [on, name] = words.slice(-2).map((word) => word.trim().toLowerCase())
  const named = on === "on" ? (yield* machines.all).find((machine) => machine.name === name) : undefined
  return named ? { machine: named, rest: words.slice(0, -2).join("") } : { machine: machines.own, rest: args }
})
