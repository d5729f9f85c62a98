import { join } from "node:path"
import { Desks, Machines } from "@untether/bridge/api"
import { merged, type Table } from "@untether/config"
import {
  type Approval,
  type Desk,
  type DeskHost,
  deskStamp,
  eventsOf,
  type Reply,
  type Request,
  Waitable,
} from "@untether/core"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { scratchFolder, startTestBridge, type TestBridgeOptions } from "@untether/testkit/test-bridge"
import { Effect, ExecutionStrategy, Exit, Schedule, Scope } from "effect"

const events = eventsOf("term")

export const TOUCH: Approval = { kind: "approval", tool: "bash", access: "command", subject: "touch made.txt" }

/** The engine `term`, whose terminals the test plays by hand. */
export const makeTerminalEngine = Effect.fnUntraced(function* (isOpen?: Desk["isOpen"]) {
  const root = join(yield* scratchFolder, "plugin")
  const scope = yield* Effect.scope
  const scripted = scriptedEngine("term")
  const hosts = new Waitable<DeskHost | undefined>(undefined)
  const desk: Desk = {
    plugin: (_, address) => ({ root, files: [[root, deskStamp(address)]] }),
    serve: (host) => Effect.sync(() => hosts.set(host)),
    ...(isOpen && { isOpen }),
  }

  const open = Effect.fnUntraced(function* (cwd: string, { sessionId = "s1", controlled = true } = {}) {
    const own = yield* Scope.fork(scope, ExecutionStrategy.sequential)
    const got = new Waitable({ prompts: [] as Array<string>, replies: [] as Array<Reply>, interrupts: 0 })
    const note = (change: () => unknown) => Effect.sync(() => void [change(), got.touch()])
    const type = (text: string) => {
      reporter.prompted(text)
      reporter.emit([events.started()])
    }
    const controls = {
      send: ({ text }: { readonly text: string }, steer: boolean) =>
        note(() => [got.value.prompts.push(text), steer || type(text)]),
      interrupt: note(() => [got.value.interrupts++, reporter.emit([events.cancelled()])]),
    }
    scripted.sessions.set(sessionId, { cwd, prompts: ["at the desk"], updatedAt: Date.now() })
    const host = yield* hosts.until((known) => known)
    const terminal = { sessionId, cwd, controls: () => (controlled ? controls : undefined) }
    const reporter = yield* Scope.extend(host.attach(terminal), own)
    return {
      ...{ reporter, got, type, close: Scope.close(own, Exit.void) },
      say: (text: string) => reporter.emit([events.finish(text, { kind: "text", text })]),
      wake: () => [reporter.woken(), reporter.emit([events.started()])],
      work: () => reporter.emit([events.finish("step", { kind: "command", command: "make" })]),
      end: (answer: string) => reporter.emit([events.done({ answer })]),
      /** With `late`, the terminal has had its answer by the time that the phone's comes. */
      ask: (id: string, request: Request = TOUCH, late = false) =>
        reporter.ask(id, request, (reply) =>
          Effect.as(
            note(() => got.value.replies.push(reply)),
            !late,
          ),
        ),
      prompted: (count: number) => got.until(({ prompts }) => prompts.length >= count),
      replied: (count: number) => got.until(({ replies }) => replies.length >= count),
    }
  })
  return { engine: { ...scripted.engine, desk }, headless: scripted, open }
})

export const startDesk = Effect.fnUntraced(function* (
  { config = {}, ...options }: Omit<TestBridgeOptions, "config"> & { readonly config?: Table } = {},
  isOpen?: Desk["isOpen"],
) {
  const term = yield* makeTerminalEngine(isOpen)
  const world = yield* startTestBridge({
    ...options,
    engines: [term.engine],
    outlives: true,
    config: merged({ default_engine: "term", desk: { after_seconds: 0 } }, config),
  })
  const { bridge, chat } = world
  yield* bridge.use(Effect.flatMap(Machines, ({ own }) => own.calls.DeskPlugins({ action: "install" })))
  const sessions = bridge.use(Effect.map(Desks, (desks) => desks.sessions()))
  return {
    ...world,
    ...term,
    /** Waits until the bridge has heard that much of the terminals. */
    known: (holds: (all: Effect.Effect.Success<typeof sessions>) => unknown) =>
      Effect.repeat(sessions, { until: (all) => Boolean(holds(all)), schedule: Schedule.spaced(5) }),
    said: Effect.map(chat.messages, (all) => all.flatMap(({ fromBot, text }) => (fromBot ? text : [])).join("\n")),
  }
})
