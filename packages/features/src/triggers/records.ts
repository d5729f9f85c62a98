import { collection } from "@untether/bridge/api"
import { Schema } from "effect"

/** When each `run_once` cron fired, in epoch milliseconds, by its id under `NO_CHAT`. */
export const spentCrons = collection("spent-crons", Schema.Number)

/** When each cron or webhook last fired, in epoch milliseconds, by its id under `NO_CHAT`. */
export const triggerFirings = collection("trigger-firings", Schema.Number)
