// Tells the commands that an engine left running from the engine itself and the servers that it talks to.
import { Array as Arr } from "effect"
import { identityOf, type ProcessFacts } from "../processes/facts.ts"

const SHELL_WITH_SCRIPT = /^(\S*\/)?(ba|da|z|k|fi)?sh (-\S+ )*-\w*c /
const SANDBOX = /^(\S*\/)?(bwrap|codex-linux-sandbox|apply-seccomp|sandbox-exec) |^\/proc\/self\/fd\/\d/
/** Claude Code starts these in each sandbox, as its way out. */
const SANDBOX_PROXY = /^(\S*\/)?socat TCP6?-LISTEN:(3128|1080),.*UNIX-CONNECT:/

/** A process and its descendants, eldest first. */
export interface Tree<P> {
  readonly members: Arr.NonEmptyReadonlyArray<P>
  /** It is an engine's child. */
  readonly attached: boolean
}

const talksOverStdio = ({ stdin, stdout }: ProcessFacts) => stdin.kind === "channel" && stdout.kind === "channel"

/** MCP and language servers talk over stdio. Other helpers stay in the engine's process group, which commands leave. */
const isHelper = (child: ProcessFacts, engine: ProcessFacts) =>
  talksOverStdio(child) || (child.group === engine.group && !SHELL_WITH_SCRIPT.test(child.command))

/** The parts of `a | b &` have lost the parent that they shared. */
const joinPipelines = <P extends ProcessFacts>(roots: ReadonlyArray<P>): ReadonlyArray<Arr.NonEmptyArray<P>> => {
  const writers = new Map(roots.flatMap((each) => (each.stdout.kind === "channel" ? [[each.stdout.name, each]] : [])))
  const firstOf = (root: P) => {
    const upstream = new Set([root])
    for (const each of upstream) upstream.add(writers.get(each.stdin.name) ?? each)
    return [...upstream].at(-1) ?? root
  }
  return Object.values(Arr.groupBy(roots, (root) => String(firstOf(root).pid)))
}

/**
 * `worker` is the parent of the engines. `knownHelpers` are the identities of earlier helpers, which are no jobs even
 * once their engine has gone.
 */
export const classify = <P extends ProcessFacts>(
  all: ReadonlyArray<P>,
  worker: number,
  knownHelpers: ReadonlySet<string>,
) => {
  const pids = new Set(all.map(({ pid }) => pid))
  const children = Arr.groupBy(all, ({ parent }) => String(parent))
  const withDescendants = (roots: Arr.NonEmptyReadonlyArray<P>) => {
    const members = Arr.copy(roots)
    for (const { pid } of members) members.push(...(children[pid] ?? []))
    return members
  }
  const trees: Array<Tree<P>> = []
  const engines = all.filter(({ parent }) => parent === worker)
  for (const engine of engines)
    for (const child of children[engine.pid] ?? []) {
      // A launcher, such as npm's, hands its own input on to the real engine.
      if (child.stdin.kind === "channel" && child.stdin.name === engine.stdin.name) engines.push(child)
      else if (!isHelper(child, engine)) trees.push({ members: withDescendants([child]), attached: true })
    }
  const orphans = all.filter((each) => each.parent !== worker && !pids.has(each.parent))
  for (const roots of joinPipelines(orphans.filter((each) => !knownHelpers.has(identityOf(each)))))
    if (!roots.every(talksOverStdio)) trees.push({ members: withDescendants(roots), attached: false })

  const inJobs = new Set(trees.flatMap(({ members }) => members))
  return { trees, helpers: new Set(all.filter((each) => !inJobs.has(each)).map(identityOf)) }
}

/** The process that a person would name the job by: the eldest that is not just a shell or a sandbox. */
export const mainProcess = <P extends ProcessFacts>({ members }: Tree<P>): P =>
  members.find(
    ({ command }) => command && ![SHELL_WITH_SCRIPT, SANDBOX, SANDBOX_PROXY].some((is) => is.test(command)),
  ) ??
  members.findLast(({ command }) => SHELL_WITH_SCRIPT.test(command)) ??
  members[0]

export const portsOf = ({ members }: Tree<ProcessFacts>): ReadonlyArray<number> =>
  [...new Set(members.flatMap(({ command, ports }) => (SANDBOX_PROXY.test(command) ? [] : ports)))].sort(
    (a, b) => a - b,
  )

/** Whether it would end, or lose its output, with its engine. */
export const needsEngine = ({ members, attached }: Tree<ProcessFacts>): boolean => {
  const readWithin = new Set(members.map(({ stdin }) => stdin.name))
  return (
    attached ||
    members
      .flatMap(({ stdout, stderr }) => [stdout, stderr])
      .some(({ kind, name }) => kind === "terminal" || (kind === "channel" && !readWithin.has(name)))
  )
}
