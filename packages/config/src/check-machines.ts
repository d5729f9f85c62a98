import { type Fault, missing } from "./faults.ts"
import type { ConfigFile } from "./schema.ts"

/** Why a machine cannot have this name, if it cannot. */
export const machineNameFault = (name: string): string | undefined => {
  if (name === "local") return "is the name of the bridge's own machine. Choose another."
  return /^[a-z0-9][a-z0-9_-]{0,31}$/.test(name)
    ? undefined
    : "must be named with up to 32 lower-case letters, digits, `-` and `_`, starting with a letter or a digit."
}

/** A project on an unknown machine is a fault, not left out: its prompts would run in the default project instead. */
export const machineFaults = ({ machines, projects }: typeof ConfigFile.Type): ReadonlyArray<Fault> => [
  ...Object.entries(projects).flatMap(([alias, { machine = "local" }]) =>
    machine === "local" || Object.hasOwn(machines, machine)
      ? []
      : [
          {
            key: ["projects", alias, "machine"],
            says: "names no machine. Add one with `untether machine add`.",
            incomplete: true,
          },
        ],
  ),
  ...Object.entries(machines).flatMap(([name, { ssh, exec }]) => {
    const key = ["machines", name]
    const says = machineNameFault(name) ?? (ssh && exec ? "has both `ssh` and `exec`. Keep one." : undefined)
    if (says) return [{ key, says }]
    return ssh || exec ? [] : [missing([...key, "ssh"], "Set it to the host, or set `exec`.")]
  }),
]
