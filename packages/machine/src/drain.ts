import { Duration } from "effect"

/** How long the turns under way get to finish, when their bridge or their worker has to go. */
export const DRAIN_FOR = Duration.minutes(2)

/** A time in words, such as `2 minutes` or `30 seconds`. */
export const drainInWords = (time: Duration.Duration): string =>
  Duration.greaterThanOrEqualTo(time, "2 minutes")
    ? `${Duration.toMinutes(time)} minutes`
    : `${Duration.toSeconds(time)} seconds`
