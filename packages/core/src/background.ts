import type { Prompt } from "./runner.ts"

const HEADING = "[Background to this request]"

/** Puts an account of earlier work after a prompt. The user did not type it, so the prompt becomes `literal`. */
export const withBackground = (prompt: Prompt, background: string): Prompt => ({
  ...prompt,
  text: `${prompt.text}\n\n${HEADING}\n${background}`,
  literal: true,
})

/** An engine lists a session by its first prompt, of which only the user's own words make a title. */
export const withoutBackground = (title: string): string => title.split(HEADING, 1).join().trimEnd()
