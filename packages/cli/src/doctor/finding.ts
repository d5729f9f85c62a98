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
