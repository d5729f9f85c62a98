import { rmdir } from "node:fs/promises"
import { dirname } from "node:path"
import { isInside } from "@untether/core"

/** Removes the folders that taking a file away left empty, up to but not including `root`. */
export const pruneFolders = async (root: string, removed: string): Promise<void> => {
  const folder = dirname(removed)
  if (folder === root || !isInside(root, folder)) return
  await rmdir(folder).then(
    () => pruneFolders(root, folder),
    () => {},
  )
}
