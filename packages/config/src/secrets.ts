import { isTable, type KeyPath } from "./table.ts"

const SECRET_NAME = /token|secret|passw|passphrase|credential|authorization|cookie|(^|[_-]|api)key$/i

/** Whether a key's name suggests a secret, in a table whose shape we do not know. */
export const namesSecret = (key: string): boolean => SECRET_NAME.test(key)

/** The strings kept under such names, at any depth. */
export const secretsByName = (value: unknown, path: KeyPath = []): Array<string> => {
  if (typeof value === "string") return namesSecret(path.at(-1) ?? "") ? [value] : []
  if (Array.isArray(value)) return value.flatMap((item) => secretsByName(item, path))
  return isTable(value) ? Object.entries(value).flatMap(([key, inner]) => secretsByName(inner, [key])) : []
}
