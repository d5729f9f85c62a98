import { type Address, gist, Transport } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Effect } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { ChoiceStore } from "../store/choices.ts"
import type { Context } from "./footer-lines.ts"
import { describeContext } from "./route.ts"

/** Ties a chat or topic to a project and branch, and keeps a topic's title in step. */
export class Bindings extends Effect.Service<Bindings>()("untether/Bindings", {
  effect: Effect.gen(function* () {
    const configuration = yield* Configuration
    const transport = yield* Transport
    const delivery = yield* Delivery
    const choices = yield* ChoiceStore

    /** A refusal is no matter: without the right to manage topics, they simply keep their names. */
    const rename = Effect.fnUntraced(function* ({ chat, topic }: Address, title: string | undefined) {
      if (topic === undefined || !title || (yield* choices.get({ chat, topic })).title === title) return
      yield* choices.update({ chat, topic }, (now) => ({ ...now, title }))
      yield* delivery.background(transport.renameTopic(chat, topic, title))
    })

    return {
      rename,
      /** An empty context unbinds. */
      bind: Effect.fnUntraced(function* (scope: Address, { project, branch }: Context) {
        yield* choices.update(scope, (now) => ({ ...now, project, branch }))
        yield* rename(scope, describeContext(yield* configuration.current, { project, branch }))
      }),
      /** Names a topic after its first prompt, unless it has a name that somebody chose. */
      nameAfter: Effect.fnUntraced(function* (scope: Address, prompt: string) {
        if ((yield* choices.get(scope)).title === undefined) yield* rename(scope, gist(prompt, 48))
      }),
      keepName: (scope: Address) => choices.update(scope, (now) => ({ title: "", ...now })),
    }
  }),
}) {}
