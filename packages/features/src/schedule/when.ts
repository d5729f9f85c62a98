import { en } from "chrono-node"
import { DateTime } from "effect"

/** One way to read `<when> <prompt>`. */
export interface Reading {
  /** Epoch milliseconds. */
  readonly at: number
  readonly prompt: string
  /** It was given as a length of time. */
  readonly isDelay: boolean
}

const MOST_WORDS = 8
const CLOCK = /\d[:.]\d\d|\d\s*[ap]\.?m|noon|midday|midnight|o'?clock|\bat \d/i
const COMPACT = /\d[a-z]+$/i
const PART_OF_DAY = /(morning|afternoon|evening|night)$/i
/** After a clock time, these can only be more of it. */
const MORE_OF_THE_TIME =
  /^([ap]\.?m\.?|o'?clock|in the \w+|at night|tomorrow|today|tonight|(on|next|this) .+|(utc|gmt)\S*|([ecmp][sd]?|a[ecw][sd]|nz[sd]|ces?|[bij]s)t)$/i
const HALVED = /^(second|minute|hour|day|week|month|year)s?\b/i
/** After one of these, the word before it was the start of a sentence. */
const VERB = /^(is|was|will|has|I)\s/

/** Rewrites the forms that chrono lacks: `1h30`, `1 hour 30`, `9.30` and `8 hours and a half`. */
const respelt = (when: string) =>
  when
    .replace(/^((?:in |\+)?\d+h[0-5]\d)$/i, "$1m")
    .replace(/^((?:in |\+)?\d+ ?h(?:r|our)?s? [0-5]\d)$/i, "$1 min")
    .replace(/(?<![\d.])([01]?\d|2[0-3])\.([0-5]\d)$/, "$1:$2")
    .replace(/\b(an?|one)\b(?=.* and a half)/i, "1")
    .replace(/(\d+) ?([a-z]+) and a half$/i, "$1.5 $2")
    .replace(/(\d+) and a half\b/i, "$1.5")

/** The text cut after each of the words at the start of its first line. */
const cuts = (text: string) => {
  const words = [...(text.split("\n", 1)[0] ?? "").slice(0, 200).matchAll(/\S+/g)].slice(0, MOST_WORDS)
  return words.map(({ 0: word, index }) => {
    const [head, rest] = [text.slice(0, index + word.length), text.slice(index + word.length)]
    return {
      when: respelt(head.replace(/\s+/g, " ").replace(/[,:;]$/, "")),
      prompt: rest.replace(/^\s+[-–—]\s/, "").trim(),
      /** It ends in a number with no unit, which may as well begin the prompt. */
      endsInNumber: /^\d+$/.test(word),
      endsInHalf: /\sand\s+a\s+half[,:;]?$/i.test(head),
      /** Punctuation, a new line or a directive shows that the prompt starts here. */
      marked: /[,:;]$/.test(word) || /^ *\n|^\s+([-–—]\s|[/@])/.test(rest),
    }
  })
}
type Cut = ReturnType<typeof cuts>[number]

const parseWhole = (text: string, now: DateTime.Zoned) => {
  const reference = { instant: DateTime.toDateUtc(now), timezone: DateTime.zonedOffset(now) / 60_000 }
  const [found] = en.GB.parse(text, reference, { forwardDate: true })
  return found?.text.replace(/\.$/, "") === text.replace(/\.$/, "") && !found.end ? found : undefined
}

/** The length of time that all of the text is, if it is one. */
const lengthOf = (text: string, now: DateTime.Zoned) => {
  const found = parseWhole(`in ${text.replace(/^(in |\+)| from now$/gi, "")}`, now)
  return found?.tags().has("result/relativeDate") ? found.date().getTime() - now.epochMillis : undefined
}

/**
 * A second part must be shorter than the first one's unit, as in `1h 30m`. If it is spelt another way, as in
 * `1h 30 minutes`, it may be the start of the prompt.
 */
const readDelays = (all: ReadonlyArray<Cut>, now: DateTime.Zoned): ReadonlyArray<Reading> => {
  const delays = all.flatMap((cut) => {
    const length = lengthOf(cut.when, now)
    return length === undefined
      ? []
      : [{ ...cut, reading: { at: now.epochMillis + length, prompt: cut.prompt, isDelay: true } }]
  })
  const [first] = delays
  if (!first) return []
  const half = delays.find(({ endsInHalf }) => endsInHalf)
  // In `1h and a half day off`, the half is not of the hour.
  if (half && !first.marked) return HALVED.test(half.prompt) ? [half.reading, first.reading] : [half.reading]
  const unit = lengthOf(first.when.replace(/[\d.]+/, "1"), now) ?? 0
  const withUnits = delays.filter(({ endsInNumber }, at) => !endsInNumber || !delays[at + 1])
  const longer = withUnits.slice(1).find(({ when, prompt }) => {
    const more = when.slice(first.when.length + 1).replace(/^and /, "")
    const isSmaller = /^\d+ ?[a-z]+$/i.test(more) && (lengthOf(more, now) ?? unit) < unit
    return more === "from now" || (isSmaller && !VERB.test(prompt))
  })
  if (!longer || first.marked) return [first.reading]
  const isSpeltAlike = !longer.endsInNumber && COMPACT.test(first.when) === COMPACT.test(longer.when)
  const isSure = longer.marked || longer.when.endsWith("now") || isSpeltAlike
  return isSure ? [longer.reading] : [longer.reading, first.reading]
}

const readTimes = (all: ReadonlyArray<Cut>, now: DateTime.Zoned): ReadonlyArray<Reading> => {
  const times = all.flatMap((cut) => {
    const start = parseWhole(cut.when, now)?.start
    return start ? [{ ...cut, start }] : []
  })
  type Time = (typeof times)[number]
  const reading = ({ start, prompt }: Time): Reading => {
    // chrono knows only today's offset, and daylight saving may have changed it by then.
    const wallClock = start.date().getTime() + DateTime.zonedOffset(now)
    const inZone = DateTime.unsafeMakeZoned(wallClock, { timeZone: now.zone, adjustForTimeZone: true })
    return {
      at: start.isCertain("timezoneOffset") ? start.date().getTime() : inZone.epochMillis,
      prompt,
      isDelay: false,
    }
  }

  const first =
    times.find(({ when, start }) => start.isCertain("hour") && CLOCK.test(when)) ??
    times.find(({ when }) => PART_OF_DAY.test(when))
  if (!first) return []
  let sure = first
  let possible: Time | undefined
  for (const longer of times.slice(times.indexOf(first) + 1)) {
    if (sure.marked) break
    const more = longer.when.slice(sure.when.length + 1)
    const addsDay = (["day", "weekday"] as const).some(
      (part) => longer.start.isCertain(part) && !sure.start.isCertain(part),
    )
    const isPlain = MORE_OF_THE_TIME.test(more)
    // `GET` and `CAT` are zones too.
    const isDoubtful = addsDay || /^[A-Z]{2,5}$/.test(more)
    if (isPlain ? !VERB.test(longer.prompt) : addsDay && longer.marked) [sure, possible] = [longer, undefined]
    else if (isPlain || isDoubtful) possible = longer
  }
  return (possible ? [possible, sure] : [sure]).map(reading)
}

/**
 * Reads a delay or a time from the start of the text, and takes no word that may belong to the prompt. Where that
 * cannot be told, as in `5pm friday notes`, it gives both readings.
 */
export const readWhen = (text: string, now: number, zone: string | undefined): ReadonlyArray<Reading> => {
  const zoned = DateTime.unsafeMakeZoned(now, { timeZone: zone ?? DateTime.zoneMakeLocal() })
  const all = cuts(text.trim())
  const delays = readDelays(all, zoned)
  return delays.length > 0 ? delays : readTimes(all, zoned)
}
