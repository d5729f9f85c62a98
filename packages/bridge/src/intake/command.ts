import { type Content, type RichText, Transport } from "@untether/chat"
import type { Config } from "@untether/config"
import { Effect, Either } from "effect"
import { split } from "shlex"
import type { OutgoingMessage } from "../delivery/outgoing.ts"
import { type Problem, problem } from "../problem.ts"
import type { Arrival } from "../routing/arrival.ts"
import type { Place } from "../routing/place.ts"
import type { Once } from "../store/inbox.ts"
import type { Services } from "./services.ts"

export interface Call extends Arrival {
  /** All that follows the name, as typed. */
  readonly args: string
  readonly commands: ReadonlyArray<Command>
}

/** A tap on a button whose data is `<command>:<action>:<id>`. */
export interface TapCall {
  readonly place: Place
  readonly messageId: string
  readonly action: string
  readonly id: string
  readonly once: Once
  readonly commands: ReadonlyArray<Command>
  /** Lets later taps on the same message be handled without waiting for this one. */
  readonly leaveLane: Effect.Effect<void>
}

/** In a string, what stands in backticks becomes code. A tap's answer has the tapped message's folder and session. */
export type Answer = string | RichText | (Content & Pick<OutgoingMessage, "origin">)

export interface TapAnswer {
  readonly toast?: string
  /** A short no. It is a toast, which only the person who tapped sees, or a reply if it comes too late for one. */
  readonly refusal?: string
  /** What the tapped message becomes. */
  readonly replace?: Answer
  readonly removeButtons?: boolean
  readonly reply?: Answer
}

/** A failure's message is what the person reads. */
export type Handler<A> =
  | Effect.Effect<A | undefined, { readonly message: string }, Services>
  | Effect.Effect<void, { readonly message: string }, Services>

/** A chat command. Built-ins and plugins have this one type; the menu and `/help` derive from the list. */
export interface Command {
  /** Matches `[a-z0-9_]{1,32}`. */
  readonly name: string
  /** Without one, it is left out of the menu and `/help`. */
  readonly description?: string
  /** In a group, `admin` keeps it to the group's admins. One that anyone may view calls `requireAdmin` itself. */
  readonly who?: "anyone" | "admin"
  /** It asks first if it may be the tail of a long paste, which the person need not have read. */
  readonly risky?: boolean
  /** It takes no arguments. Words or attachments that come with it get a button that sends them to the agent. */
  readonly bare?: boolean
  /** It changes nothing that a later message depends on, so those need not wait for it if it is slow. */
  readonly overtakable?: boolean
  /** It gives its name up to a command that is added later, or that the chat's engine lists. */
  readonly yields?: boolean
  /** Whether it is worth listing under this config. */
  readonly listed?: (config: Config) => boolean
  /** Gives it a button in `/config`, which taps it with the action `show`. */
  readonly configPage?: string
  readonly onText?: (call: Call) => Handler<Answer>
  /** The person edited a message into this command. Without this, they are offered a button that runs it. */
  readonly onEdit?: (call: Call) => Handler<Answer>
  readonly onTap?: (tap: TapCall) => Handler<TapAnswer>
}

export const requireAdmin = Effect.fnUntraced(function* ({ at, chatKind, sender = "" }: Place) {
  if (chatKind === "private") return
  const admin = yield* Effect.mapError((yield* Transport).isAdmin(at.chat, sender), (error) =>
    problem(`Could not check whether you are an admin here: ${error.message}`),
  )
  if (!admin) return yield* problem("In a group, only its admins can do that. Ask one of them.")
})

export const usage = (form: string, why?: string): Problem => problem(`${why ? `${why}\n` : ""}Usage: \`${form}\``)

/** Splits arguments as a shell would. Phones type curly quotes, which count as straight ones. */
export const words = (args: string): Either.Either<ReadonlyArray<string>, Problem> =>
  Either.try({
    try: () => split(args.replace(/[“”]/g, '"').replace(/[‘’]/g, "'")),
    catch: () => problem("A quote is left open. Close it, or put the whole name in double quotes."),
  })
