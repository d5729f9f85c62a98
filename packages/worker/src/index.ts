export type { Installed } from "./runners.ts"
export { makeWorker, type Worker, type WorkerOptions } from "./worker.ts"
export { describeRepository, directoryFor } from "./workspace/worktrees.ts"
