// What the page and its server both go by. The page bundles this file, so it imports nothing.

/** What one message from the page may hold. The page checks first, so that a draft is never lost to a limit. */
export const MESSAGE_LIMITS = { characters: 500_000, files: 10, fileBytes: 20 * 2 ** 20 }

export const overLimit = (text: string, sizes: ReadonlyArray<number>): string | undefined => {
  const { characters, files, fileBytes } = MESSAGE_LIMITS
  if (text.length > characters) return "That message is too long. Attach it as a file."
  if (sizes.length > files) return `A message can carry ${files} files. Send the rest in another.`
  if (sizes.reduce((sum, size) => sum + size, 0) > fileBytes)
    return `A message can carry ${fileBytes / 2 ** 20} MB of files. Send fewer or smaller ones.`
}

export const LONGEST_TOPIC_NAME = 128

/** The code with which the server closes the socket of a browser that is not let in. */
export const SHUT_OUT = 4401

/** A place in the page. With no topic, it is in General. */
export interface Place {
  readonly topic?: string | undefined
  readonly message?: string | undefined
}

export const hashOf = ({ topic = "", message }: Place): string => `#/${topic}${message ? `/${message}` : ""}`

export const placeOf = (hash: string): Place | undefined => {
  const found = /^#\/(\w*)(?:\/(\w+))?$/.exec(hash)
  return found ? { topic: found[1] || undefined, message: found[2] } : undefined
}
