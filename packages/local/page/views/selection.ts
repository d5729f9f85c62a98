import { useLayoutEffect } from "preact/hooks"

/** One end of a selection, which still holds for as long as the text before it stays the same. */
const endAt = (node: Node, offset: number) => {
  const before = node.nodeValue?.slice(0, offset)
  const isSame = () => (before === undefined ? offset <= node.childNodes.length : node.nodeValue?.startsWith(before))
  return { node, offset, holds: () => node.isConnected && isSame() }
}

/** Keeps a selection through this render. A browser drops it when its text node is written, as a growing one is. */
export const useKeptSelection = () => {
  const selection = getSelection()
  const ends = selection?.anchorNode &&
    selection.focusNode &&
    !selection.isCollapsed && {
      anchor: endAt(selection.anchorNode, selection.anchorOffset),
      focus: endAt(selection.focusNode, selection.focusOffset),
    }
  useLayoutEffect(() => {
    if (!ends) return
    const { anchor, focus } = ends
    const moved = selection.anchorOffset !== anchor.offset || selection.focusOffset !== focus.offset
    if (moved && anchor.holds() && focus.holds())
      selection.setBaseAndExtent(anchor.node, anchor.offset, focus.node, focus.offset)
  })
}
