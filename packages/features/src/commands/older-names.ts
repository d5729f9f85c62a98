import { type Command, problem, usage } from "@untether/bridge/api"
import { paragraphs } from "@untether/chat"
import { Effect } from "effect"
import { changeSetting, settingsAt } from "../settings/change.ts"
import { inForce } from "../settings/pages.ts"
import { onSettingText } from "./setting.ts"

const PLAN_MODES = new Map([
  ["on", "plan"],
  ["plan-auto", "plan-auto"],
  ["auto", "auto"],
  ["off", "edits"],
])

/** `/permissions`, in the words that Python untether used. */
export const planmode: Command = {
  name: "planmode",
  risky: true,
  description: "Switch planning on or off",
  onText: Effect.fnUntraced(function* (call) {
    const { place, once } = call
    const word = call.args.toLowerCase()
    if (word === "show" || word === "clear") return yield* onSettingText("permissions")(call)
    const planning = inForce(yield* settingsAt(place), "permissions")?.startsWith("plan")
    const level = PLAN_MODES.get(word || (planning ? "off" : "on"))
    if (level === undefined) return yield* usage("/planmode [on | plan-auto | auto | off | show | clear]")
    return yield* changeSetting(place, "permissions", level, { once })
  }),
}

const RENAMED = "This command is now called /listen."

export const trigger: Command = {
  name: "trigger",
  onText: (call) =>
    Effect.mapBoth(onSettingText("listen")(call), {
      onSuccess: (answer) =>
        typeof answer === "string" ? `${answer} ${RENAMED}` : { ...answer, body: paragraphs(answer.body, RENAMED) },
      onFailure: ({ message }) => problem(`${message}\n${RENAMED}`),
    }),
}
