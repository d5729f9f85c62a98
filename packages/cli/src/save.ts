import { type Edit, editConfig } from "@untether/config"
import { Effect } from "effect"
import type { Installation } from "./installation.ts"
import { warn } from "./shell.ts"

/** Edits the config, and passes on the warnings that the edit brings. */
export const save = ({ path, engines }: Installation, edit: Edit, replaceMalformed = false) =>
  Effect.flatMap(editConfig(path, edit, { engines, replaceMalformed }), ({ warnings }) =>
    Effect.forEach(warnings, warn, { discard: true }),
  )
