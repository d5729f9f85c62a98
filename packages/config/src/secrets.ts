import { namesSecret } from "@untether/core/secrets"
import { isTable, type KeyPath } from "./table.ts"

/** The strings kept under names that suggest a secret, at any depth of a table whose shape we do not know. */
export const secretsByName = (value: unknown, path: KeyPath = []): Array<string> => {
  if (typeof value === "string") return namesSecret(path.at(-1) ?? "") ? [value] : []
  if (Array.isArray(value)) return value.flatMap((item) => secretsByName(item, path))
  return isTable(value) ? Object.entries(value).flatMap(([key, inner]) => secretsByName(inner, [key])) : []
}
