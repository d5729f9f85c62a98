import type { Address, Button, Message, Piece } from "@untether/chat"
import type { Config } from "@untether/config"
import type { ActionDetail } from "@untether/core"
import { Effect } from "effect"
import type { Problem } from "../../problem.ts"
import type { Arrival } from "../../routing/arrival.ts"
import type { Job } from "../../routing/job.ts"
import type { Place } from "../../routing/place.ts"
import type { Run } from "../state/run.ts"
import type { Result } from "../state/state.ts"

/** A message on its way to becoming a prompt. `before` and `after` go around the prompt once directives are read. */
export interface Draft {
  readonly message: Message
  readonly before?: string | undefined
  readonly after?: string | undefined
  /** Set when the message answers a request of this job's, and so is no prompt of its own. */
  readonly answers?: Job | undefined
}

export interface PointedAt {
  /** It is set off as a quotation, under `heading`. */
  readonly material: string
  readonly heading?: string | undefined
}

/** A message that was edited after its prompt went to an engine. */
export interface EditedPrompt {
  readonly arrival: Arrival
  /** The message's job with the edit in it, perhaps for another engine. Nothing, if it would have to be sent anew. */
  readonly revise: (job: Job) => Effect.Effect<Job | undefined, Problem>
}

export interface Preparation {
  /** Told to the agent ahead of the prompt. */
  readonly note?: string | undefined
  /** Told to it after the prompt, which is then `literal`. It is no part of the prompt that history keeps. */
  readonly background?: string | undefined
  /** For the whole run, however many turns it takes. */
  readonly maxCostUsd?: number | undefined
}

export interface Garnish {
  /** Added to the answer's footer. */
  readonly lines?: ReadonlyArray<Piece>
  /** Rows of buttons. */
  readonly buttons?: ReadonlyArray<ReadonlyArray<Button>>
}

export interface ScheduledWork {
  readonly at: Address
  readonly messageId?: string | undefined
  readonly text: string
  /** Gives it a Cancel button. `id` is unique, and 40 bytes at most. `drop` runs in a transaction. */
  readonly cancel?: { readonly id: string; readonly drop: Effect.Effect<void> } | undefined
}

/** What a feature is doing for a person, outside any run. */
export interface RunningWork {
  readonly at: Address
  readonly text: string
  /** `/cancel` as a reply to any of these means this work. The first is the one that shows it. */
  readonly messageIds: ReadonlyArray<string>
  readonly startedAt: number
  readonly cancel: Effect.Effect<void>
}

/** Where a feature joins one message's way. Each is optional. One that throws or outlasts its time is logged and passed over. */
export interface Hooks {
  /** Sees a message before it is routed. `undefined` means that it has been dealt with. */
  readonly prepare?: (draft: Draft) => Effect.Effect<Draft | undefined, Problem>
  /**
   * Sees a reply to a message whose origin has this `about`. It gives what the agent is told of that message, in place
   * of its text or the quote, or `handled` if the reply was for the feature itself.
   */
  readonly onReply?: (about: string, arrival: Arrival) => Effect.Effect<PointedAt | "handled" | undefined, Problem>
  /** Takes an edit over, or says why not. Unless it is `handled`, the person is offered to send the edited message. */
  readonly onPromptEdit?: (
    edit: EditedPrompt,
  ) => Effect.Effect<"handled" | { readonly whyNot: string } | undefined, Problem>
  /** Has the worker take a snapshot of each turn's directory, as the turn finds it and as it leaves it. */
  readonly needsSnapshots?: boolean
  /** A paragraph for the agent's briefing. */
  readonly briefing?: (config: Config) => string | undefined
  /** Runs before the prompt goes to the engine, and may refuse it. Turns that an engine starts itself skip this. */
  readonly beforeRun?: (run: Run) => Effect.Effect<Preparation | undefined, Problem>
  readonly onReport?: (run: Run, report: Extract<ActionDetail, { kind: "usage" | "schedule" }>) => Effect.Effect<void>
  /** Runs before the last message is sent, however the run ended, so it must be quick. The run is not in History yet. */
  readonly garnish?: (run: Run, result: Result) => Effect.Effect<Garnish | undefined>
  /** Runs once the last message is stored, before the session's next run. */
  readonly afterRun?: (run: Run, result: Result) => Effect.Effect<void>
  /** Drops what belongs to the session that `/new` leaves, and names it: `2 loops`. */
  readonly drop?: (command: "new", place: Place) => Effect.Effect<string | undefined>
  /** Work under way in this chat or its topics, for `/status` and `/cancel`. */
  readonly running?: (chat: string) => Effect.Effect<ReadonlyArray<RunningWork>>
  /** Work that will start by itself in this chat or its topics. */
  readonly scheduled?: (chat: string) => Effect.Effect<ReadonlyArray<ScheduledWork>>
  /** A line for the greeting, `/ping` (given its chat) and `/health`. */
  readonly summary?: (chat?: string) => Effect.Effect<string | undefined>
}

/** The hooks of every feature. They are added at start-up, before the first message. */
export class Extensions extends Effect.Service<Extensions>()("untether/Extensions", {
  sync: () => {
    const all: Array<Hooks> = []
    return {
      all: all as ReadonlyArray<Hooks>,
      needSnapshots: () => all.some(({ needsSnapshots }) => needsSnapshots),
      add: (hooks: Hooks) => Effect.sync(() => void all.push(hooks)),
      /** Calls one hook of each feature, until one gives something. */
      first: Effect.fnUntraced(function* <A, E>(call: (hooks: Hooks) => Effect.Effect<A | undefined, E> | undefined) {
        for (const hooks of all) {
          const given = yield* call(hooks) ?? Effect.succeed(undefined)
          if (given) return given
        }
      }),
      /** Calls one hook of each feature, in order. */
      each: <A, E>(call: (hooks: Hooks) => Effect.Effect<A | undefined, E> | undefined): Effect.Effect<Array<A>, E> =>
        Effect.map(
          Effect.suspend(() => Effect.all(all.map(call).filter((given) => given !== undefined))),
          (results) => results.filter((result) => result !== undefined),
        ),
    }
  },
}) {}
