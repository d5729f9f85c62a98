import type { ComponentChildren, ComponentProps } from "preact"
import { withLinks } from "../../src/markup.ts"
import { hashOf, type Place } from "../../src/page-rules.ts"
import { go } from "../state/place.ts"

/** A real link, so that it can also be opened in a new tab. */
export const PlaceLink = ({
  to,
  ...rest
}: { to: Place } & Pick<ComponentProps<"a">, "class" | "aria-current" | "children">) => (
  <a
    {...rest}
    href={hashOf(to)}
    onClick={(click) => {
      if (click.ctrlKey || click.metaKey || click.shiftKey) return
      click.preventDefault()
      go(to)
    }}
  />
)

export const WebLink = ({ url, children }: { url: string | undefined; children: ComponentChildren }) => (
  <a href={url} title={url} target="_blank" rel="noreferrer">
    {children}
  </a>
)

export const linked = (text: string) =>
  withLinks(text).map((part) => (typeof part === "string" ? part : <WebLink url={part.url}>{part.url}</WebLink>))
