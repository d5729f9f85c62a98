// The tests' bundle for other machines, with an engine that needs no program.
import { runRemoteWorker } from "../src/remote-worker/run.ts"
import sample from "./plugins/sample.ts"

runRemoteWorker({ engines: sample.engines })
