import {
  type Content,
  clip,
  code,
  dotted,
  duration,
  fileSize,
  inline,
  lines,
  paragraphs,
  pre,
  untappable,
} from "@untether/chat"
import { headAndTail } from "@untether/core/text"
import { SHELL_LOG, type ShellEnd, type ShellState } from "@untether/machine"
import { lastLines } from "../output/readable.ts"
import { outputBlock } from "../output/show.ts"
import type { ShellRun } from "./records.ts"

/** A phone's screenful, so that the Cancel button stays in view. */
const LIVE = { characters: 1200, lines: 20 }
const FOR_AGENT = { head: 4000, tail: 16_000 }

/** A command as its messages show it. `where` names its folder. */
export interface Shown extends Pick<ShellRun, "id" | "command"> {
  readonly where: string | undefined
}

const heading = ({ command }: Shown) => inline("$ ", code(clip(command, 300)))

const describeEnd = (end: ShellEnd): string => {
  switch (end._tag) {
    case "Exited":
      return `exit ${end.code}`
    case "Signalled":
      return `ended by ${end.signal}`
    case "Cancelled":
      return "cancelled"
    case "Interrupted":
      return "interrupted"
    case "NeverStarted":
      return "not run"
  }
}

const ADVICE: Partial<Record<ShellEnd["_tag"], string>> = {
  Interrupted: "The worker ended while this ran, so it may be half done. It has not been run again.",
  NeverStarted: "The bridge ended, or lost its link, before this began. Send it again if you still want it.",
}

/** `away` names its machine, if that cannot be reached. */
export const liveContent = (shown: Shown, { millis = 0 }: ShellState, output: string, away?: string): Content => ({
  body: lines(
    heading(shown),
    pre(lastLines(output, LIVE)),
    away === undefined
      ? untappable(dotted("⏳ running", duration(millis), shown.where))
      : `📡 ${away} is away. This catches up when it is back.`,
  ),
  buttons: [[{ label: "Cancel", data: `sh:cancel:${shown.id}` }]],
})

export const resultBody = (shown: Shown, end: ShellEnd, { millis, leftRunning }: ShellState, output: string) => {
  const mark = end._tag === "Exited" && end.code === 0 ? "✓" : "✗"
  return lines(
    heading(shown),
    outputBlock(output),
    untappable(dotted(`${mark} ${describeEnd(end)}`, millis !== undefined && duration(millis), shown.where)),
    ADVICE[end._tag],
    leftRunning && "It left something running in the background. See /jobs.",
  )
}

export const logCaption = ({ bytes }: ShellState): string =>
  bytes > SHELL_LOG.head + SHELL_LOG.tail
    ? `📄 The first ${fileSize(SHELL_LOG.head)} and last ${fileSize(SHELL_LOG.tail)} of ${fileSize(bytes)}`
    : "📄 The whole output"

export const forAgent = (command: string, end: ShellEnd | undefined, output: string): string =>
  [
    `$ ${command}`,
    headAndTail(output, FOR_AGENT) || "(no output)",
    `(${end ? describeEnd(end) : "still running"})`,
  ].join("\n")

/** Shows each of `commands` whole, with a button that runs it. */
export const question = ({ id, where }: Shown, reasons: ReadonlyArray<string>, commands: ReadonlyArray<string>) => {
  const [command = "", asSent] = commands
  const run = [
    { label: "Run", data: `sh:0:${id}`, style: "primary" as const },
    ...(asSent === undefined ? [] : [{ label: "Run as sent", data: `sh:1:${id}` }]),
  ]
  return {
    body: paragraphs(
      lines(untappable(`${reasons.join(" ")} Run this${where ? ` in ${where}` : ""}?`), pre(command)),
      asSent !== undefined && lines("As sent, it is:", pre(asSent)),
    ),
    buttons: [[...run, { label: "Drop", data: `sh:drop:${id}` }]],
  } satisfies Content
}
