import { Message, sentence } from "@untether/chat"
import { Array as Arr, Duration, Effect, Schema } from "effect"
import { Delivery } from "../delivery/delivery.ts"
import { newId } from "../ids.ts"
import { EngineCommands, menuName } from "../machines/engine-commands.ts"
import type { Arrival } from "../routing/arrival.ts"
import type { Route } from "../routing/route.ts"
import { UNBOUND } from "../routing/router.ts"
import { collection } from "../store/collection.ts"
import { meantBy } from "./typos.ts"

export const MOST_PROJECT_BUTTONS = 12

/** Messages that were held back, each with the texts that it may be sent again as. */
export const rewordings = collection(
  "rewordings",
  Schema.Struct({ message: Message, texts: Schema.Array(Schema.String) }),
  Duration.days(1),
)

const offer = Effect.fnUntraced(function* (
  { place, message, once }: Arrival,
  question: string,
  choices: ReadonlyArray<{ readonly label: string; readonly text: string }>,
) {
  const id = newId()
  const buttons = choices.map(({ label }, index) => ({ label, data: `resend:${index}:${id}` }))
  const keep = (yield* rewordings).set(place.at.chat, id, { message, texts: choices.map(({ text }) => text) })
  const ask = (yield* Delivery).say(place.at, sentence(question), {
    replyTo: message.id,
    buttons: Arr.chunksOf(buttons, 2),
  })
  yield* once(Effect.zipRight(keep, ask))
})

/** Asks about a leading `/word` that is one typo from a name of ours. Returns whether it did. */
export const queryTypo = Effect.fnUntraced(function* (arrival: Arrival, route: Route, names: ReadonlyArray<string>) {
  const word = /^\/(\w{1,33})(?=\s|$)/.exec(route.prompt)?.[1]
  if (word === undefined) return false
  const { text } = arrival.message
  const engine = route.engine.value
  // After a directive, a command's name is part of the prompt.
  const meant = text.trimStart().startsWith(`/${word}`) ? meantBy(word.toLowerCase(), names) : []
  const theirs = yield* (yield* EngineCommands).of(engine)
  if (meant.length === 0 || theirs.some(({ name }) => menuName(name) === word.toLowerCase())) return false
  yield* offer(arrival, `Did you mean ${meant.map((name) => `\`/${name}\``).join(" or ")}?`, [
    ...meant.map((name) => ({ label: `/${name}`, text: text.replace(`/${word}`, () => `/${name}`) })),
    { label: `Send to ${engine} as typed`, text },
  ])
  return true
})

/** Holds the first prompt of an unbound topic, so that one tap binds the topic and runs it. */
export const queryProject = (arrival: Arrival, aliases: ReadonlyArray<string>) =>
  offer(
    arrival,
    `${UNBOUND} Or tap one, and this runs there.`,
    aliases
      .slice(0, MOST_PROJECT_BUTTONS)
      .map((alias) => ({ label: alias, text: `/${alias} ${arrival.message.text}` })),
  )
