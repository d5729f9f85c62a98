import { Effect } from "effect"
import { print } from "../shell.ts"

export interface Finding {
  readonly check: string
  readonly status: "ok" | "warning" | "error"
  readonly detail: string
}

const finding =
  (status: Finding["status"]) =>
  (check: string, detail: string): Finding => ({ check, status, detail })

export const ok = finding("ok")
export const warning = finding("warning")
export const error = finding("error")

/** One line each. Another machine's words may be in them, so nothing that would drive a terminal is left. */
export const printFindings = (findings: ReadonlyArray<Finding>) =>
  Effect.forEach(findings, ({ check, status, detail }) =>
    print(`- ${check}: ${status} (${detail.replace(/\s*\p{Cc}[\s\p{Cc}]*/gu, " ")})`),
  )
