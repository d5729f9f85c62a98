/** What one message from the page may hold. The page checks first, so that a draft is never lost to a limit. */
export const MESSAGE_LIMITS = { characters: 500_000, files: 10, fileBytes: 20 * 2 ** 20 }

export const overLimit = (text: string, sizes: ReadonlyArray<number>): string | undefined => {
  const { characters, files, fileBytes } = MESSAGE_LIMITS
  if (text.length > characters) return "That message is too long. Attach it as a file."
  if (sizes.length > files) return `A message can carry ${files} files. Send the rest in another.`
  if (sizes.reduce((sum, size) => sum + size, 0) > fileBytes)
    return `A message can carry ${fileBytes / 2 ** 20} MB of files. Send fewer or smaller ones.`
}
