/** Keeps only the `most` entries that were added last. */
export const dropOldest = <K>(entries: Map<K, unknown> | Set<K>, most: number): void => {
  for (const key of entries.keys()) {
    if (entries.size <= most) return
    entries.delete(key)
  }
}
