import type { ComponentProps } from "preact"

const PATHS = {
  attach: "m20 11.5-7.8 7.8a5 5 0 0 1-7-7L13 4.5a3.3 3.3 0 0 1 4.7 4.7L10 17a1.7 1.7 0 0 1-2.4-2.4l7-7",
  close: "m6 6 12 12M18 6 6 18",
  down: "M12 5v14m-6-6 6 6 6-6",
  file: "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zM14 3v5h5",
  menu: "M4 7h16M4 12h16M4 17h16",
  more: "M4.5 12h1M11.5 12h1M18.5 12h1",
  next: "m9 6 6 6-6 6",
  plus: "M12 5v14M5 12h14",
  reply: "m9 15-5-5 5-5M4 10h10a6 6 0 0 1 6 6v3",
  slash: "M15 5 9 19",
  up: "M12 19V5m-6 6 6-6 6 6",
}

export const Icon = ({ name }: { name: keyof typeof PATHS }) => (
  <svg viewBox="0 0 24 24" aria-hidden="true">
    <path d={PATHS[name]} />
  </svg>
)

type Props = { icon: keyof typeof PATHS; label: string } & ComponentProps<"button">

export const IconButton = ({ icon, label, children, ...rest }: Props) => (
  <button type="button" class="icon" aria-label={label} title={label} {...rest}>
    <Icon name={icon} />
    {children}
  </button>
)
