import { bold, counted, dotted, inline, lines, paragraphs, sentence, untappable } from "@untether/chat"
import type { Restoration } from "@untether/machine"
import { firstFew } from "../lists.ts"
import type { Since } from "./since.ts"
import type { UndoOfAll } from "./undo-plan.ts"
import { leftAlone, named, planned } from "./view.ts"

const MOST_STUCK = 5

const stops = ({ unfinished }: Since) => {
  const queued = unfinished.filter(({ state }) => state === "queued").length
  const running = unfinished.length > queued
  const what = [running && "stops the running turn", queued > 0 && `drops ${counted(queued, "queued prompt")}`].filter(
    Boolean,
  )
  const more = running ? " All that the turn has changed by then is undone too." : ""
  return what.length > 0 && `It first ${what.join(" and ")}.${more}`
}

const notUndone = ({ stuck }: UndoOfAll) =>
  stuck.length > 0 &&
  lines(
    "Not undone:",
    firstFew(stuck, MOST_STUCK, ({ title, why }) => inline(untappable(`• ${title}: `), sentence(why))),
  )

/** `conversation` says what becomes of what the agent knows. */
export const offerView = (since: Since, undo: UndoOfAll, conversation: string) => {
  const later = since.ids.length - since.unfinished.filter(({ state }) => state === "queued").length - 1
  const { plan, stuck } = undo
  return paragraphs(
    lines(
      bold("Rerun with your edit?"),
      `This takes back that turn${later > 0 ? ` and the ${later > 1 ? `${later} ` : "one "}after it` : ""}.`,
      stops(since),
    ),
    plan.files.length > 0 ? planned(plan) : stuck.length + plan.skipped.length === 0 && "There are no files to undo.",
    leftAlone(plan),
    notUndone(undo),
    lines(
      since.others > 0 && `What other sessions did there since (${counted(since.others, "turn")}) stays.`,
      conversation,
    ),
  )
}

export const rerunView = (
  undone: { readonly paths: ReadonlyArray<string>; readonly left: Restoration } | undefined,
  leftSession: boolean,
) => {
  const { paths = [], left } = undone ?? {}
  return paragraphs(
    lines(
      bold(dotted("Rerunning with your edit", paths.length > 0 && `${counted(paths.length, "file")} undone`)),
      named(paths),
    ),
    left && leftAlone(left),
    leftSession && "The old session is kept. Reply to this message to go on with it.",
  )
}
