/** At most `limit` writes in any `span` milliseconds. */
export interface Window {
  readonly limit: number
  readonly span: number
  /** How many of them progress must leave for answers. */
  readonly reserve: number
  /** How many of those an eager write may take. */
  readonly lends?: number
  /** Progress spreads out as its share is used, rather than spending it at once and then falling silent. */
  readonly paced?: boolean
}

/** When writes were answered, oldest first. Telegram counts a write when it arrives, which is no later than that. */
export type History = ReadonlyArray<number>

/** Our clock and Telegram's do not tick quite alike. */
const SKEW = 100
const MINUTE = 60_000 + SKEW

/** No window looks further back than this. */
export const MEMORY = MINUTE

/** What a write may claim of a window: all of it, all but the reserve, or that at an even pace. */
export type Claim = "all" | "eager" | "paced"

/** A burst, and about one a second over a longer time. The reserve is for a request and the words that lead up to it. */
const CHAT: ReadonlyArray<Window> = [
  { limit: 4, span: 3000 + SKEW, reserve: 2, lends: 1 },
  { limit: 10, span: 10_000 + SKEW, reserve: 3, lends: 1 },
]

export const OVERALL: ReadonlyArray<Window> = [{ limit: 25, span: 1000 + SKEW, reserve: 5 }]

export const PRIVATE = CHAT

/** Telegram allows about 20 edits a minute in any chat. Only paced progress could come near that. */
export const EDITS: ReadonlyArray<Window> = [{ limit: 20, span: MINUTE, reserve: 0, paced: true }]

export const GROUP_WRITES_PER_SECOND = 20 / 60

export const groupWindows = (writesPerSecond: number): ReadonlyArray<Window> => {
  const limit = Math.max(2, Math.round(writesPerSecond * 60) - 1)
  return [...CHAT, { limit, span: MINUTE, reserve: Math.ceil(limit / 3), paced: true }]
}

/** The first third of a share may go at once. The rest is spread over the time until more comes free. */
const pace = (share: number, span: number, history: History) => {
  const last = history.at(-1) ?? -Infinity
  const recent = history.filter((time) => time > last - span).slice(-share)
  if (recent.length <= share / 3) return -Infinity
  const gaps = recent.map((time, at) => (time + span - last) / (share - (recent.length - at) + 1))
  return last + Math.ceil(Math.max(...gaps))
}

const opening = ({ limit, span, reserve, lends = 0, paced }: Window, history: History, claim: Claim) => {
  const share = { all: limit, eager: limit - reserve + lends, paced: limit - reserve }[claim]
  const room = (history.at(-share) ?? -Infinity) + span
  return claim === "paced" && paced ? Math.max(room, pace(share, span, history)) : room
}

/** The earliest time at which one more write fits every window. */
export const opensAt = (windows: ReadonlyArray<Window>, history: History, claim: Claim): number =>
  Math.max(...windows.map((window) => opening(window, history, claim)))

/** The history with a write at `now`, less what no window can see any more. */
export const spend = (windows: ReadonlyArray<Window>, history: History, now: number): History => [
  ...history.filter((time) => windows.some(({ span }) => time > now - span)),
  now,
]

/** A call that takes longer has hung, or is an upload, and must not hold the rest up. */
const LONGEST_WAY = 5000

/** The history with the calls that have not been answered, each of which may be arriving only now. */
export const withInFlight = (history: History, starts: ReadonlyArray<number>, now: number): History =>
  starts.length === 0
    ? history
    : [...history, ...starts.map((start) => Math.min(now, start + LONGEST_WAY))].sort((a, b) => a - b)
