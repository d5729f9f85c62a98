import { collection, Origin } from "@untether/bridge/api"
import { GitFolder, GitPlan, GitStep } from "@untether/machine"
import { Duration, Effect, Schema } from "effect"

/** Which of a row's two buttons. */
export const Side = Schema.Literal("left", "right")
export type Side = typeof Side.Type

export const Confirmation = Schema.Struct({
  /** Its project and branch, and where a reply leads. */
  origin: Origin,
  /** As it was planned in. A step that is asked for again after a crash may have removed it by then. */
  folder: GitFolder,
  step: GitStep,
  plan: GitPlan,
  /** The machine's name for the state that was shown. */
  state: Schema.String,
  /** Of a commit or a pull request. */
  message: Schema.String,
  /** Where its verb's button is. */
  side: Side,
  started: Schema.optional(Schema.Boolean),
})
export type Confirmation = typeof Confirmation.Type

const KEEP = Duration.days(7)

export const records = Effect.all({
  /** The folder that each card's buttons mean. */
  cards: collection("git-cards", Origin, Duration.days(30)),
  confirmations: collection("git-confirmations", Confirmation, KEEP),
  /** What a person wrote for a commit or pull request that is not made yet, so that a failed hook does not lose it. */
  drafts: collection("git-drafts", Schema.String, KEEP),
})
