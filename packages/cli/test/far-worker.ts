// The tests' bundle for other machines, with an engine that needs no program.
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { runRemoteWorker } from "../src/remote-worker/run.ts"

runRemoteWorker({ engines: [scriptedEngine().engine] })
