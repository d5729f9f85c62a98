import { CRON_OPTIONS } from "@untether/config"
import { Cron } from "croner"

export const MINUTE = 60_000

/** A schedule's first time later than `after`, if it has one. With no `timezone`, this machine's applies. */
export const nextTime = (
  schedule: string,
  after: number,
  options: { readonly timezone?: string | undefined; readonly domAndDow?: boolean },
): number | undefined => new Cron(schedule, { ...CRON_OPTIONS, ...options }).nextRun(new Date(after))?.getTime()
