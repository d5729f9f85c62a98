// An engine's sessions, quota and commands belong to one machine, so every stored key for them names it.
import { LOCAL_MACHINE } from "@untether/machine"

export interface MachineRef {
  /** Absent for the bridge's own. */
  readonly machine?: string | undefined
}

export interface EngineRef extends MachineRef {
  readonly engine: string
}

export const machineOf = ({ machine = LOCAL_MACHINE }: MachineRef): string => machine

export const engineKey = (ref: EngineRef, ...parts: ReadonlyArray<string | undefined>): string =>
  [machineOf(ref), ref.engine, ...parts].join(":")
