import { join } from "node:path"
import { type Desk, deskStamp } from "@untether/core"
import { codexHome } from "../about.ts"

/** Codex needs no plugin, so its file only says that the worker may join the daemon. */
export const plugin: Desk["plugin"] = (place, address) => {
  const root = join(codexHome(place), "untether-desk.txt")
  return { root, files: [[root, `${deskStamp(address)}\nIt lets untether follow this Codex's terminals.\n`]] }
}
