import {
  type Command,
  Delivery,
  enginesOn,
  type Feature,
  knownEngines,
  Machines,
  machineOf,
  onMachine,
  problem,
  usage,
} from "@untether/bridge/api"
import { code, inline, lines, type Piece, paragraphs, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import { Duration, Effect, FiberHandle, Option } from "effect"
import { plainRoute } from "../where.ts"

const LONGEST = Duration.minutes(16)

/** `/auth`: signs an engine in with a device code, one at a time. */
export const auth: Feature = Effect.gen(function* () {
  const delivery = yield* Delivery
  const signingIn = yield* FiberHandle.make()

  const command: Command = {
    name: "auth",
    description: "Sign an engine in",
    who: "admin",
    onText: Effect.fnUntraced(function* ({ place, message, args }) {
      const able = (yield* knownEngines).flatMap(({ runner }) =>
        runner._tag === "Right" && runner.right.login ? [runner.right] : [],
      )
      const all = yield* (yield* Machines).all
      const [engine = "", named, ...surplus] = args.toLowerCase().split(/\s+/)
      const here = (yield* plainRoute(place)) ?? {}
      const machine = all.find(({ name }) => name === (named ?? machineOf(here)))
      const isAble = machine && surplus.length === 0 && able.some(({ id }) => id === engine)
      const login = isAble && (yield* (yield* enginesOn(machine)).runner(engine)).login
      if (!login)
        return yield* usage(`/auth ${able.map(({ id }) => id).join(" | ")}${all.length > 1 ? " [machine]" : ""}`)
      const id = `${engine}${onMachine(yield* (yield* Configuration).current, machine)}`
      if (Option.isSome(FiberHandle.unsafeGet(signingIn)))
        return "A sign-in is under way already. Finish that one first."

      const say = (body: Piece, ephemeral = false) => delivery.say(place.at, body, { replyTo: message.id, ephemeral })
      const signIn = Effect.gen(function* () {
        const { url, code: userCode, finished } = yield* login
        const steps = lines(`🔑 To sign ${id} in, open ${url}`, inline("and enter ", code(userCode)))
        yield* say(paragraphs(steps, "Do not share this code: whoever enters it chooses the account."), true)
        yield* finished
      }).pipe(
        Effect.scoped,
        Effect.timeoutFail({ duration: LONGEST, onTimeout: () => problem("The code was not entered in time.") }),
        Effect.matchEffect({
          onSuccess: () => say(`✅ ${id} is signed in.`),
          onFailure: (error) =>
            say(sentence(`⚠️ ${id} was not signed in. ${error.message} Send /auth ${args} to try again.`)),
        }),
      )
      yield* FiberHandle.run(signingIn, signIn)
    }),
  }
  return { commands: [command] }
})
