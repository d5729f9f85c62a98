import { Effect } from "effect"
import { Router } from "./router.ts"
import { branchesMeantBy } from "./typos.ts"

/**
 * What to ask about a typed branch that would be created, though it is a slip away from one that exists, or could be
 * read as `other`. Nothing, if there is no doubt.
 */
export const branchDoubt = Effect.fnUntraced(function* (
  { project, branch }: Record<"project" | "branch", string>,
  alias: string,
  other: string | undefined,
  patient = false,
) {
  const router = yield* Router
  const { workspace, checkout } = yield* router.projectOf(project, patient)
  if (yield* Effect.isSuccess(router.folderOf({ project, branch }, { existingOnly: true, patient }))) return undefined
  // If git fails, the run will say so. A lost link is no answer, though.
  const branches = yield* Effect.orElse(workspace.branches(checkout.path), () =>
    Effect.as(router.projectOf(project, patient), [branch]),
  )
  if (branches.includes(branch)) return undefined
  const meant = branchesMeantBy(branch, branches)
  if (meant.length === 0 && !other) return undefined
  const guess =
    meant.length > 0 ? `Did you mean ${meant.map((name) => `\`${name}\``).join(" or ")}?` : `Is it ${other}?`
  return { meant, ask: `\`${alias}\` has no branch \`${branch}\`. ${guess}` }
})
