/** The bridge's own limits, each far above real use. `docs/reliability.md` states them. */
export const LIMITS = {
  promptCharacters: 500_000,
  imageBytes: 20 * 2 ** 20,
  imagesInPrompt: 20,
  queuedInSession: 100,
  /** A longer answer comes as its start and a document, rather than as more than 40 messages. */
  answerCharacters: 140_000,
  /** More narration comes as a document, so that the answer is not buried under it. */
  narrationCharacters: 6000,
  /** Kept for a chat or topic that has shut the bot out, in case it lets it in again. */
  messagesHeld: 100,
  historyDays: 90,
  actionsKeptOfRun: 500,
  liveSessions: 12,
} as const
