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

/** Another machine's words may be in it, so nothing that would drive a terminal is left. */
export const printFinding = ({ check, status, detail }: Finding) =>
  print(`- ${check}: ${status} (${detail.replace(/\s*\p{Cc}[\s\p{Cc}]*/gu, " ")})`)
