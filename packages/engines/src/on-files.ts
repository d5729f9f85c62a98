import type { Approval } from "@untether/core"

/** A call that reads or edits these files, as the policy sees it. */
export const onFiles = (tool: string, access: "read" | "edit", named: ReadonlyArray<string>): Approval => {
  const paths = [...new Set(named)]
  return { kind: "approval", tool, access, subject: paths.join("\n"), paths }
}
