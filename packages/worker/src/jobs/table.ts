import { coalesce, dropOldest, isInside, realLocation } from "@untether/core"
import type { JobListing } from "@untether/machine"
import { Array as Arr, Clock, Effect } from "effect"
import { identityOf, START_ROUNDING_MS } from "../processes/facts.ts"
import { areRunning, findProcesses, type MarkedProcess } from "../processes/processes.ts"
import { classify, type Tree } from "./classify.ts"
import { describeJob, type Job, type Starter } from "./job.ts"

/** A server may take this long to start its children and open its ports. */
const SETTLES_MS = 30_000
const CHECK_GAP_MS = 1000
const ENDINGS_KEPT = 200

/** A process knows its folder only by its real location. */
type RealPaths = ReadonlyMap<string, string>

const bestBy = <A>(all: ReadonlyArray<A>, score: (each: A) => number) => {
  const best = Math.max(...all.map(score))
  return all.filter((each) => score(each) === best)
}

/** Those that could have started a job: at work at the time, in the folder that holds it most closely. Latest first. */
const likeliest = (starters: Iterable<Starter>, tree: Tree<MarkedProcess>, real: RealPaths) => {
  const [{ mark, cwd, startedAt: at }] = tree.members
  const wasAtWork = ({ startedAt, endedAt = at }: Starter) =>
    Number(startedAt - START_ROUNDING_MS <= at && at <= endedAt + START_ROUNDING_MS)
  const closeness = (each: Starter) => {
    const folder = real.get(each.cwd) ?? each.cwd
    return cwd !== "" && isInside(folder, cwd) ? folder.length : 0
  }
  const possible = [...starters].filter((each) => mark.startsWith(each.mark))
  return bestBy(bestBy(possible, wasAtWork), closeness).reverse()
}

/** The jobs among a worker's processes, as last seen, and those that have ended since the bridge last asked. */
export const makeJobTable = Effect.fnUntraced(function* (mark: string) {
  const oneAtATime = (yield* Effect.makeSemaphore(1)).withPermits(1)
  const jobs = new Map<string, Job>()
  const ended = new Map<string, JobListing["ended"][number]>()
  /** Those that were at work at some time since the last search. A new job is one of theirs. */
  const recent = new Set<Starter>()
  /** For each engine, the turn that is blamed when no recent one fits. */
  const latest = new Map<string, Starter>()
  let helpers: ReadonlySet<string> = new Set()
  let checkedAt = 0
  let spawned = false

  const enter = (tree: Tree<MarkedProcess>, real: RealPaths): Job | undefined => {
    const [root] = tree.members
    const starters = [recent, latest.values()].map((among) => likeliest(among, tree, real)).find(Arr.isNonEmptyArray)
    // A person who starts a job themselves means it to last.
    return starters && { id: identityOf(root), starters, startedAt: root.startedAt, tree, kept: !starters[0].engine }
  }

  const update = (trees: ReadonlyArray<Tree<MarkedProcess>>, real: RealPaths, now: number) => {
    const jobOf = new Map([...jobs.values()].flatMap((job) => job.tree.members.map((each) => [identityOf(each), job])))
    const seen = new Set<Job>()
    for (const tree of trees) {
      const job = tree.members.map((each) => jobOf.get(identityOf(each))).find(Boolean) ?? enter(tree, real)
      if (!job) continue
      // A job whose eldest process has gone falls into several trees, and is still one job.
      job.tree = seen.has(job) ? { ...job.tree, members: [...job.tree.members, ...tree.members] } : tree
      if (job.expectedEnd && now > job.expectedEnd.until) job.expectedEnd = undefined
      seen.add(job)
      jobs.set(job.id, job)
    }
    for (const job of jobs.values()) {
      if (seen.has(job)) continue
      jobs.delete(job.id)
      const inTurn = [...recent].some(({ tenant }) => tenant === job.starters[0].tenant)
      const reason = job.expectedEnd?.reason ?? (inTurn ? "exited-in-turn" : "exited")
      ended.set(job.id, { job: describeJob(job, now), reason })
    }
    dropOldest(ended, ENDINGS_KEPT)
  }

  const unsearched = () => [...recent].filter(({ endedAt }) => endedAt !== undefined)

  const search = Effect.gen(function* () {
    const over = unsearched()
    if (spawned) {
      const earlier = [...jobs.values()].flatMap(({ tree }) => tree.members)
      const found = classify(yield* findProcesses(`${mark}/`, earlier), process.pid, helpers)
      helpers = found.helpers
      const real = yield* Effect.forEach(recent, ({ cwd }) => Effect.zip(Effect.succeed(cwd), realLocation(cwd)))
      checkedAt = yield* Clock.currentTimeMillis
      update(found.trees, new Map(real), checkedAt)
    }
    for (const starter of over) recent.delete(starter)
  })

  const check = Effect.gen(function* () {
    if (unsearched().length > 0) return yield* search
    const now = yield* Clock.currentTimeMillis
    const all = [...jobs.values()]
    if (all.length === 0 || now - checkedAt < CHECK_GAP_MS) return
    checkedAt = now
    const settled = all.every(({ startedAt, expectedEnd }) => now - startedAt > SETTLES_MS && !expectedEnd)
    if (!settled || !(yield* areRunning(all.map(({ tree }) => tree.members[0])))) yield* search
  })

  return {
    jobs: jobs as ReadonlyMap<string, Job>,
    ended,
    /** Until the worker has started a process, there is nothing to search for. */
    noteSpawn: () => {
      spawned = true
    },
    noteStarter: (starter: Starter) => {
      recent.add(starter)
      if (starter.engine !== undefined) latest.set(starter.engine, starter)
    },
    dropStarter: (starter: Starter) => void recent.delete(starter),
    /** Looks through all processes. */
    search: coalesce(oneAtATime(search)),
    /** Waits for any search that is under way, and makes another only if a turn has ended or a job may have changed. */
    check: oneAtATime(check),
  }
})
