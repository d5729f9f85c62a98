const YES = new Set(
  [
    "y, yes, yep, yeah, yup, k, ok, okay, alright, all right, fine, sure, sure thing, +1, 👍, 👌, ✅",
    "approve, approved, allow, lgtm, looks good, sounds good",
    "go, go ahead, go on, go for it, do it, run it, proceed, continue",
  ].flatMap((line) => line.split(", ")),
)
const NO = /^(n|no|nope|nah|deny|denied|👎|❌)$/u

/** Whether a message says yes or no and nothing more. "Yes, but…" and "yes?" say more. */
export const bareAnswer = (text: string): "yes" | "no" | undefined => {
  const phrases = text
    .toLowerCase()
    .replace(/[\uFE0F\p{Emoji_Modifier}]/gu, "")
    .replace(/\p{Extended_Pictographic}/gu, ",$&,")
    .replace(/\b(please|pls|thanks|thank you)\b/g, ",")
    .replace(/^\s*(yes|ok|okay|sure)\s/, "$1,")
    .split(/[,.!]/)
    .map((phrase) => phrase.trim().replace(/\s+/g, " "))
    .filter(Boolean)
  if (phrases.length === 0) return undefined
  if (phrases.every((phrase) => YES.has(phrase))) return "yes"
  return phrases.every((phrase) => NO.test(phrase)) ? "no" : undefined
}

/** Whether a message reads as the answer to something, and so makes no sense as a task of its own. */
export const soundsLikeAnswer = (text: string): boolean =>
  bareAnswer(text) !== undefined || /^\s*(yes|ok|okay|no|nope|wait|stop)\s*[,.!]|^\s*don['’]?t\b/i.test(text)
