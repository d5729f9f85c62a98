import * as Descriptor from "@effect/cli/CommandDescriptor"
import { Array as Arr, Effect } from "effect"
import type { Group, Leaf } from "./command.ts"
import { COMMAND_NAMES, YIELDING_NAMES } from "./command-names.ts"
import { completions } from "./commands/completions.ts"
import { quit, USAGE } from "./exit.ts"
import { helpFor, overview } from "./help.ts"
import { print } from "./shell.ts"

type Loader = () => Promise<{ readonly command: Leaf | Group }>

/** Each is loaded only when it is used. */
const COMMANDS: Record<(typeof COMMAND_NAMES)[number], Loader> = {
  run: () => import("./commands/run.ts"),
  status: () => import("./commands/status.ts"),
  notify: () => import("./commands/notify.ts"),
  init: () => import("./commands/init.ts"),
  machine: () => import("./commands/machine.ts"),
  config: () => import("./commands/config.ts"),
  doctor: () => import("./commands/doctor.ts"),
  "chat-id": () => import("./commands/chat-id.ts"),
  desk: () => import("./commands/desk.ts"),
  service: () => import("./commands/service.ts"),
  restart: () => import("./commands/restart.ts"),
  worker: () => import("./commands/worker.ts"),
  plugins: () => import("./commands/plugins.ts"),
  completions: async () => ({ command: completions(wholeTree) }),
}

const load = <A>(loader: () => Promise<{ readonly command: A }>) =>
  Effect.map(Effect.promise(loader), ({ command }) => command)
const root = load(() => import("./commands/bridge.ts"))
const all = Effect.forEach(COMMAND_NAMES, (name) => load(COMMANDS[name]))

const tree = (
  parent: Descriptor.Command<unknown>,
  children: Arr.NonEmptyReadonlyArray<Leaf | Group>,
): Descriptor.Command<unknown> =>
  Descriptor.withSubcommands(
    parent,
    Arr.map(children, (child) => {
      const own = Descriptor.withDescription(Descriptor.make(child.name), child.about)
      return [child.name, "leaves" in child ? tree(own, child.leaves) : child.descriptor] as const
    }),
  )

const wholeTree = Effect.zipWith(root, all, ({ descriptor }, commands) => tree(descriptor, commands))

const asksForHelp = (args: ReadonlyArray<string>) =>
  Arr.takeWhile(args, (word) => word !== "--").some((word) => word === "--help" || word === "-h")

const enter = (
  command: Leaf | Group,
  before: ReadonlyArray<string>,
  args: ReadonlyArray<string>,
): ReturnType<Leaf["run"]> => {
  const inner = "leaves" in command && command.leaves.find(({ name }) => name === args[0])
  if (inner) return enter(inner, [...before, command.name], args.slice(1))
  if (asksForHelp(args)) return print(helpFor(command, before))
  if ("run" in command) return command.run(args)
  return quit(USAGE, `Follow \`${command.name}\` with one of: ${command.leaves.map(({ name }) => name).join(", ")}.`)
}

/** `--config-path` may come before the command, as a global flag does elsewhere. This moves it after. */
const commandFirst = (args: ReadonlyArray<string>) => {
  const length = args[0] === "--config-path" ? 2 : args[0]?.startsWith("--config-path=") ? 1 : 0
  const [before, after] = Arr.splitWhere(args.slice(length), (word) => word.startsWith("-"))
  return [...before, ...args.slice(0, length), ...after]
}

/** The bridge takes no other word after an engine's id, so `notify <text>` is never that. */
const namesEngine = Effect.fnUntraced(function* ([name = "", ...rest]: ReadonlyArray<string>) {
  if (!YIELDING_NAMES.includes(name) || !(rest[0] ?? "--").startsWith("--")) return false
  const { declaresAgent, installation, knows, survey } = yield* Effect.promise(() => import("./installation.ts"))
  const words = rest.flatMap((word) => word.split(/(?<=^--config-path)=/))
  const configPath = words.find((_, index) => words[index - 1] === "--config-path")
  // No plugin can have the name of a chat command, so `status` need not load them.
  return name === "status"
    ? declaresAgent(yield* survey(configPath), name)
    : knows(yield* installation(configPath), name)
})

/** The first word chooses the command. Anything else runs the bridge. */
export const dispatch = Effect.fnUntraced(function* (given: ReadonlyArray<string>) {
  const args = commandFirst(given)
  const name = COMMAND_NAMES.find((each) => each === args[0])
  if (name && !(yield* namesEngine(args))) return yield* enter(yield* load(COMMANDS[name]), ["untether"], args.slice(1))
  if (args[0] === "help" || asksForHelp(args)) return yield* print(overview(yield* root, yield* all))
  yield* (yield* root).run(args)
})
