import { Effect } from "effect"
import { attempt } from "../service/manager.ts"
import { UNIT } from "../service/systemd.ts"

// It is stopped after the bridge, which still needs it while runs finish.
const SCOPE = ["systemd-run", "--user", "--scope", "--quiet", "--collect", `--property=Before=${UNIT}`] as const

/** From systemd 253, a scope is otherwise stopped whole when one tool runs out of memory. Before it, this is refused. */
const SURVIVES_OOM = "--property=OOMPolicy=continue"

const works = ([program, ...args]: readonly [string, ...Array<string>]) =>
  Effect.match(attempt(program, ...args, "true"), { onSuccess: ({ ok }) => ok, onFailure: () => false })

/**
 * When a service's process ends, systemd kills all that is in its cgroup. This gives the command that starts a program
 * outside that, if the user's own systemd can be reached.
 */
export const findScopeCommand = Effect.findFirst([[...SCOPE, SURVIVES_OOM] as const, SCOPE], works)
