import { type Configuration, statePath } from "@untether/config"
import { layerLocal } from "@untether/local"
import { Effect, Queue } from "effect"
import { print } from "../shell.ts"

export const localChat = Effect.fnUntraced(function* (configuration: Configuration["Type"]) {
  const links = yield* Queue.sliding<string>(1)
  const printNext = Effect.flatMap(links, (url) => print(`\nOpen the local chat at ${url}\nCtrl-C stops it.\n`))
  return {
    layer: layerLocal({ folder: statePath(configuration, "-chat"), onLink: (url) => links.offer(url) }),
    /** Prints the link, and each new one that a sign-out brings. */
    announce: Effect.asVoid(Effect.forkScoped(Effect.interruptible(Effect.forever(printNext)))),
  }
})
