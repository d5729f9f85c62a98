import type { ComponentChildren } from "preact"
import { useLayoutEffect, useRef } from "preact/hooks"
import { IconButton } from "./icon.tsx"

interface Props {
  readonly label: string
  readonly onClose: () => void
  readonly children: ComponentChildren
}

/** Open for as long as it is rendered. Esc, or a tap outside it, closes it. */
export const Modal = ({ label, onClose, children, class: look }: Props & { class: string }) => {
  const dialog = useRef<HTMLDialogElement>(null)
  useLayoutEffect(() => {
    const element = dialog.current
    element?.showModal()
    return () => element?.close()
  }, [])
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Esc is the key for it
    <dialog
      ref={dialog}
      class={look}
      aria-label={label}
      onCancel={onClose}
      onClick={({ target, detail }) => target === dialog.current && detail === 1 && onClose()}
    >
      {children}
    </dialog>
  )
}

export const Dialog = ({ label, onClose, children }: Props) => (
  <Modal class="sheet" label={label} onClose={onClose}>
    <div>
      <header>
        <h2>{label}</h2>
        <IconButton icon="close" label="Dismiss" onClick={onClose} />
      </header>
      {children}
    </div>
  </Modal>
)
