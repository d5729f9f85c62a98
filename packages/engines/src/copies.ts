import { engineError } from "@untether/core"

/** The session was changed elsewhere, or the turn ended before its prompt was stored. */
export const markNotFound = (title: string) => engineError(`${title} no longer has that prompt in its session.`)
