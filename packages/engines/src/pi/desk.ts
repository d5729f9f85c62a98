import type { Controls, DeskHost } from "@untether/core"
import { Effect, Schema } from "effect"
import { servePlugins, taken } from "../desk/links.ts"
import { maybe, typed } from "../fields.ts"
import { PiEvent } from "./schema.ts"
import { type Turn, translate } from "./translate.ts"

const text = maybe(Schema.String)

const forms = {
  title: "Pi",
  hello: Schema.Struct({ sessionId: Schema.String, cwd: Schema.String, title: text }),
  message: Schema.Union(
    ...PiEvent.members,
    typed("before_agent_start", { prompt: text, model: text }),
    typed("ui_prompt_start", { title: text }),
    typed("ui_prompt_end", {}),
  ),
}

export const serve = (host: DeskHost) =>
  servePlugins(
    host,
    forms,
    Effect.fnUntraced(function* ({ hello, command, each }) {
      const controls: Controls = {
        send: ({ text, images = [] }) => taken(command({ type: "prompt", text, images })),
        interrupt: Effect.ignore(command({ type: "interrupt" })),
      }
      const reporter = yield* host.attach({ ...hello, controls: () => controls })
      yield* host.noteShortfall(undefined)
      let turn: Turn | undefined
      let model: string | undefined
      yield* each((event) =>
        Effect.sync(() => {
          if (event.type === "ui_prompt_start") return reporter.blocked(event.title ?? "an extension's dialog")
          if (event.type === "ui_prompt_end") return reporter.blocked(undefined)
          if (event.type === "before_agent_start") {
            model = event.model
            return reporter.prompted(event.prompt ?? "")
          }
          const [next, emitted] = translate(turn, event, {
            sessionId: hello.sessionId,
            model,
            contextWindow: undefined,
          })
          turn = next
          reporter.emit(emitted)
        }),
      )
    }),
  )
