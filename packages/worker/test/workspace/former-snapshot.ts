import { createHash, randomUUID } from "node:crypto"
import { join } from "node:path"
import { type Folder, folderAt } from "./project.ts"

/** Stores a snapshot exactly as 0.1.0 did: a ref to a tree, and a list of the paths that it left out. */
export const formerSnapshot = (cache: string, { root: directory, git }: Folder) => {
  const name = createHash("sha256").update(directory).digest("hex").slice(0, 24)
  const store = folderAt(join(cache, "untether", "snapshots", name))
  for (const folder of ["objects", "refs"]) folderAt(store.at(folder))
  store.write({
    HEAD: "ref: refs/heads/none\n",
    config: "[core]\nbare = false\ncompression = 1\nquotePath = false\n[gc]\npackRefs = false\nautoDetach = false\n",
    "info/attributes": "* -text -filter -ident -working-tree-encoding !eol !diff\n",
  })
  git(`--git-dir=${store.root}`, "add", "--all")
  const tree = git(`--git-dir=${store.root}`, "write-tree")
  const unseen = git("ls-files", "-z", "--others", "--exclude-standard", "--ignored", "--directory").split("\0")
  const id = `${Date.now()}-${randomUUID()}`
  store.write({ [`refs/kept/${id}`]: `${tree}\n`, [`unseen/${id}`]: JSON.stringify(unseen.slice(0, -1)) })
  return { directory, id, tree }
}
