// A new or edited message puts its buttons where the tapped ones were, so the second half of a double tap lands on
// them. Each row therefore has two buttons, and one that changes files is never on the side of the one that led to it.
import type { Button } from "@untether/chat"

type Rows = ReadonlyArray<ReadonlyArray<Button>>

export const diffButton = (turnId: string): Button => ({ label: "Diff", data: `diff:show:${turnId}` })

export const underDiff = (turnId: string): Rows => [
  [
    { label: "Undo…", data: `undo:ask:${turnId}` },
    { label: "All uncommitted", data: `diff:all:${turnId}` },
  ],
]

export const underConfirmation = (reversalId: string): Rows => [
  [
    { label: "Keep", data: `undo:keep:${reversalId}` },
    { label: "Undo", data: `undo:go:${reversalId}`, style: "danger" },
  ],
]

export const underRerunOffer = (label: string, messageId: string, offerId: string): Rows => [
  [
    { label: "Just send it", data: `rerun:send:${offerId}:${messageId}` },
    { label, data: `rerun:go:${offerId}:${messageId}`, style: "danger" },
  ],
]

export const underUndone = (reversalId: string, turnId: string): Rows => [
  [{ label: "Redo", data: `undo:go:${reversalId}` }, diffButton(turnId)],
]
