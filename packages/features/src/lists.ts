import { lines, type Piece, type RichText } from "@untether/chat"

/** A line for each of the first `most` items, and a count of the rest. `total` counts any that are not given too. */
export const firstFew = <A>(
  items: ReadonlyArray<A>,
  most: number,
  line: (item: A) => Piece,
  total = items.length,
): RichText => {
  const shown = items.slice(0, most)
  return lines(...shown.map((item) => line(item)), total > shown.length && `and ${total - shown.length} more`)
}
