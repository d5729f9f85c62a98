import type { Feature, Services } from "@untether/bridge/api"
import { Effect } from "effect"
import { autoPut, putRepliedTo } from "./auto-put.ts"
import { browseCommand } from "./browse-command.ts"
import { fileCommand } from "./file-command.ts"
import { outbox } from "./outbox.ts"

/** Files between the chat and a project: by command, as attachments, and from the agent's outbox. */
export const files: Feature = Effect.gen(function* () {
  const services = yield* Effect.context<Services>()
  return {
    ...(yield* outbox),
    commands: [fileCommand, browseCommand],
    prepare: (draft) =>
      autoPut(draft).pipe(
        Effect.flatMap((next) => (next ? putRepliedTo(next) : Effect.succeed(undefined))),
        Effect.provide(services),
      ),
  }
})
