export { clip, fileSize, gist } from "@untether/core/text"

const pad = (value: number) => String(value).padStart(2, "0")

/** `9s`, `1m 05s`, `1h 02m`, `4d 3h`. */
export const duration = (milliseconds: number): string => {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000))
  const minutes = Math.floor(seconds / 60)
  const hours = Math.floor(minutes / 60)
  if (minutes === 0) return `${seconds}s`
  if (hours === 0) return `${minutes}m ${pad(seconds % 60)}s`
  return hours < 24 ? `${hours}h ${pad(minutes % 60)}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`
}

/** `1 run`, `2 runs`. */
export const counted = (count: number, one: string, many = `${one}s`): string => `${count} ${count === 1 ? one : many}`

export const dollars = (amount: number): string => `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`

/** `950`, `12.4k`, `3.1M`. */
export const tokens = (count: number): string =>
  count < 1000 ? String(count) : count < 1e6 ? `${(count / 1e3).toFixed(1)}k` : `${(count / 1e6).toFixed(1)}M`

export const dotted = (...parts: ReadonlyArray<string | false | undefined>): string => parts.filter(Boolean).join(" · ")
