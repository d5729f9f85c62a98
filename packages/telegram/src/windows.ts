/** At most `limit` writes in any `span` milliseconds. */
export interface Window {
  readonly limit: number
  readonly span: number
  /** How many of them progress must leave for answers. */
  readonly reserve: number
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

const BURST: Window = { limit: 3, span: 3000 + SKEW, reserve: 1 }

export const OVERALL: ReadonlyArray<Window> = [{ limit: 25, span: 1000 + SKEW, reserve: 5 }]

/** The second never holds an answer back. It keeps progress to the 20 edits a minute that Telegram allows. */
export const PRIVATE: ReadonlyArray<Window> = [BURST, { limit: 60, span: MINUTE, reserve: 40, paced: true }]

export const GROUP_WRITES_PER_SECOND = 20 / 60

export const groupWindows = (writesPerSecond: number): ReadonlyArray<Window> => {
  const limit = Math.max(2, Math.round(writesPerSecond * 60) - 1)
  return [BURST, { limit, span: MINUTE, reserve: Math.ceil(limit / 3), paced: true }]
}

const opening = ({ limit, span, reserve, paced }: Window, history: History, progress: boolean) => {
  const share = progress ? limit - reserve : limit
  const room = (history.at(-share) ?? -Infinity) + span
  const last = history.at(-1)
  if (!progress || !paced || last === undefined) return room
  const used = Math.min(share, history.filter((time) => time > last - span).length)
  return Math.max(room, last + Math.ceil((span / share) * (used / share)))
}

/** The earliest time at which one more write fits every window. */
export const opensAt = (windows: ReadonlyArray<Window>, history: History, progress: boolean): number =>
  Math.max(...windows.map((window) => opening(window, history, progress)))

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
