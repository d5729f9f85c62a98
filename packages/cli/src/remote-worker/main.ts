// The entry of the one file that is sent to other machines.
import { acpEngine, demo, ENGINES } from "@untether/engines"
import { runRemoteWorker } from "./run.ts"

runRemoteWorker({ engines: [...ENGINES, demo], acp: acpEngine })
