/** The bridge's own limits, each far above real use. `docs/reliability.md` states them. */
export const LIMITS = {
  promptCharacters: 500_000,
  imageBytes: 20 * 2 ** 20,
  imagesInPrompt: 20,
  queuedInSession: 100,
  /** A longer answer comes as its first part and a document. */
  answerMessages: 40,
  historyDays: 90,
  actionsKeptOfRun: 500,
  liveSessions: 12,
} as const
