import {
  type Call,
  type Command,
  type Feature,
  problem,
  type RunningWork,
  requireAdmin,
  type Services,
  type TapCall,
  usage,
  workspaceFor,
} from "@untether/bridge/api"
import { bold, lines, rich } from "@untether/chat"
import { Effect } from "effect"
import { alongWith, inPlaceOf, replyingTo } from "../destination.ts"
import { folderMeant } from "../review/folder.ts"
import { show as showDiff } from "../review/show.ts"
import { isStepName, opposite, STEPS } from "./buttons.ts"
import { type Cards, folderOf, makeCards, showWorktrees } from "./cards.ts"
import { carryOut } from "./carry-out.ts"
import { askToConfirm, replaceMessage, SETTLED } from "./confirm.ts"
import { gitOutput } from "./outcome-view.ts"
import { type Confirmation, records } from "./records.ts"
import { makeUnderWay } from "./under-way.ts"

const FORM = "/git [/project] [@branch]"

const showCard = Effect.fnUntraced(function* (cards: Cards, call: Call) {
  const { origin, rest } = yield* folderMeant(call, call.args)
  if (!/^(status)?$/i.test(rest))
    return yield* usage(FORM, "Send /git by itself, and use its buttons. For any other git command, ask the agent.")
  yield* cards.show(replyingTo(call), origin)
})

const onCard = Effect.fnUntraced(function* (cards: Cards, tap: TapCall, action: string, detail: string) {
  const { place, id } = tap
  const origin = yield* (yield* records).cards.get(place.at.chat, id)
  if (!origin) return { toast: "That card has lapsed. Send /git again." }
  const destination = replyingTo(tap)
  if (isStepName(action)) {
    yield* requireAdmin(place)
    yield* askToConfirm(destination, {
      origin,
      step: STEPS[action],
      side: opposite(detail === "left" ? "left" : "right"),
    })
  } else if (action === "fetch") {
    yield* requireAdmin(place)
    const { result, output } = yield* (yield* workspaceFor(origin)).fetch(yield* folderOf(origin))
    yield* cards.show(inPlaceOf(tap), origin, {
      id,
      above: result === "done" ? "✓ Fetched" : lines(bold("Not fetched"), gitOutput(output)),
    })
  } else if (action === "diff") {
    const { directory } = yield* folderOf(origin)
    yield* showDiff(destination, {
      source: { _tag: "Branch", directory, project: origin.project, branch: origin.branch },
      origin,
    })
  } else if (action === "trees") yield* showWorktrees(destination, origin)
  else yield* action === "refresh" ? cards.show(inPlaceOf(tap), origin, { id }) : cards.show(destination, origin)
  return {}
})

/** The step that one of a confirmation's other buttons asks for instead. */
const amended = ({ step, plan }: Confirmation, detail: string) => {
  if (step._tag === "Commit") return { ...step, withSecrets: !step.withSecrets }
  const remotes = plan._tag === "Push" ? plan.otherRemotes : plan._tag === "PullRequest" ? plan.push.otherRemotes : []
  return { ...step, remote: remotes[Number(detail)] }
}

const onConfirmation = Effect.fnUntraced(function* (tap: TapCall, action: string, detail: string) {
  const { place, id } = tap
  yield* requireAdmin(place)
  const { confirmations } = yield* records
  const confirmation = yield* confirmations.get(place.at.chat, id)
  if (!confirmation) return { toast: SETTLED }
  const retire = confirmations.remove(place.at.chat, id)
  if (action === "cancel")
    return yield* Effect.as(retire, { replace: { body: rich("Nothing was changed."), origin: confirmation.origin } })
  const destination = alongWith(inPlaceOf(tap), retire)
  return yield* Effect.as(askToConfirm(destination, { ...confirmation, step: amended(confirmation, detail) }), {})
})

const onStepUnderWay = Effect.fnUntraced(function* ({ place }: TapCall, action: string, step: RunningWork) {
  if (action !== "cancel") return { toast: "That is under way already." }
  yield* requireAdmin(place)
  return yield* Effect.as(step.cancel, { toast: "Stopping…" })
})

/** `/git`: a folder's branch, and the steps that take it from uncommitted to merged and removed. */
export const git: Feature = Effect.gen(function* () {
  const services = yield* Effect.context<Services>()
  const cards = yield* makeCards
  const underWay = yield* makeUnderWay
  const command: Command = {
    name: "git",
    description: "Commit, push, merge or remove this branch",
    overtakable: true,
    yields: true,
    onText: (call) => showCard(cards, call),
    onTap: (tap) => {
      const [action = "", detail = ""] = tap.action.split(".")
      const step = underWay.of(tap)
      if (step) return onStepUnderWay(tap, action, step)
      if (action === "go") return Effect.zipRight(requireAdmin(tap.place), carryOut(cards, underWay, tap))
      return ["cancel", "secrets", "remote"].includes(action)
        ? onConfirmation(tap, action, detail)
        : onCard(cards, tap, action, detail)
    },
  }
  return {
    commands: [command],
    running: underWay.running,
    onReply: (about, arrival) =>
      replaceMessage(about, arrival).pipe(
        Effect.mapError(({ message }) => problem(message)),
        Effect.provide(services),
      ),
  }
})
