import type { QuotaWindow } from "@untether/core"
import { Array as Arr, Option, Schema } from "effect"
import { keyed, maybe } from "../fields.ts"
import { windowName } from "./outcome.ts"

/** The answer to `get_usage`. It is experimental, so each part is decoded apart from the rest. */
export const PlanUsage = Schema.Struct({ rate_limits: maybe(keyed(Schema.Unknown)) })

/** `utilization` is a percentage here. */
const decodeWindow = Schema.decodeUnknownOption(
  Schema.Struct({ utilization: Schema.Number, resets_at: maybe(Schema.Date) }),
)
const decodeNamed = Schema.decodeUnknownOption(Schema.Array(keyed(Schema.Unknown)))

/** Amounts are in cents. */
const Credit = Schema.Struct({
  is_enabled: Schema.Literal(true),
  used_credits: Schema.Number,
  monthly_limit: maybe(Schema.Number),
  currency: maybe(Schema.String.pipe(Schema.pattern(/^[a-z]{3}$/i))),
})

const creditWindow = ({ used_credits: used, monthly_limit: limit, currency = "USD" }: typeof Credit.Type) => {
  const money = (cents: number) => (cents / 100).toLocaleString("en", { style: "currency", currency })
  return {
    name: `extra credit, ${money(used)} ${limit ? `of ${money(limit)}` : "with no limit"}`,
    usedPercent: limit ? (100 * used) / limit : 0,
  }
}

export const windowsOf = ({ rate_limits = {} }: typeof PlanUsage.Type): ReadonlyArray<QuotaWindow> => {
  const { model_scoped, extra_usage, ...fixed } = rate_limits
  const perModel = Option.getOrElse(decodeNamed(model_scoped), () => [])
  const named = [...Object.entries(fixed), ...perModel.map((each) => [`7d ${each.display_name}`, each] as const)]
  const windows = named.flatMap(([key, value]) =>
    Option.toArray(decodeWindow(value)).map(({ utilization, resets_at }) => ({
      name: windowName(key),
      usedPercent: utilization,
      resetsAt: resets_at?.getTime(),
    })),
  )
  return [
    // A model's window may come in both forms.
    ...Arr.dedupeWith(windows, (one, other) => one.name.toLowerCase() === other.name.toLowerCase()),
    ...Option.toArray(Schema.decodeUnknownOption(Credit)(extra_usage)).map(creditWindow),
  ]
}
