import { randomUUID } from "node:crypto"
import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { type Engine, isRequest, type Prompt, type Reply, type RunEvent } from "@untether/core"
import type { DeskSession } from "@untether/machine"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { makeWorker } from "@untether/worker"
import { Effect, Fiber, Queue, Stream } from "effect"
import { eventually } from "./world.ts"

/** A worker with one real engine's plugin installed, for a person who is away. The test plays the terminal. */
export const makeDeskStage = Effect.fnUntraced(function* (engine: Engine) {
  const home = yield* scratchFolder
  const [bin, cwd, folder] = ["bin", "app", "w"].map((name) => join(home, name)) as [string, string, string]
  for (const each of [bin, cwd, folder]) mkdirSync(each)
  writeFileSync(join(bin, engine.id), "", { mode: 0o700 })
  const { methods, desk } = yield* makeWorker({
    engines: [engine],
    env: { HOME: home, PATH: bin },
    folder,
    mark: randomUUID(),
  })
  yield* methods.Configure({
    engines: [{ id: engine.id, options: {}, allow: { names: [], prefixes: [] }, reapOrphans: true }],
    ...{ privatePaths: [folder], pool: { backgroundHold: 0, sessions: 1 }, silence: {} },
  })
  const [plugin] = yield* methods.DeskPlugins({ action: "install" })
  const serve = Effect.forkScoped(desk.serve)
  const serving = yield* serve

  let sessions: ReadonlyArray<DeskSession> = []
  yield* methods.WatchDesk({ away: true, afterSeconds: 0, folders: [] }).pipe(
    Stream.runForEach((now) => Effect.sync(() => (sessions = now))),
    Effect.forkScoped,
  )
  const announced = yield* Stream.toQueueOfElements(methods.Watch(), { capacity: 16 })

  const follow = (turnId: string) => {
    const events = Stream.map(methods.Events({ turnId, after: 0 }), ({ event }) => event)
    const first = <A>(pick: (event: RunEvent) => A | false) =>
      Effect.flatten(
        Stream.runHead(Stream.filter(Stream.map(events, pick), (found) => found !== false)),
      ) as Effect.Effect<A>
    const request = first(
      (event) => event._tag === "Action" && event.phase === "started" && isRequest(event.detail) && event,
    )
    return {
      turnId,
      request,
      end: first((event) => event._tag === "Completed" && event),
      actions: Effect.map(Stream.runCollect(events), (all) =>
        [...all].flatMap((event) => (event._tag === "Action" ? event : [])),
      ),
      respond: (reply: Reply) => Effect.flatMap(request, ({ id }) => methods.Respond({ turnId, requestId: id, reply })),
      stop: methods.Stop({ turnId }),
    }
  }

  return {
    ...{ home, cwd, methods, socket: join(folder, "desk.sock"), path: plugin?.path ?? "" },
    sessions: (holds: (all: typeof sessions) => unknown) => eventually(() => Boolean(holds(sessions)) && sessions),
    /** The next turn that is begun at the desk. */
    nextTurn: Effect.map(Effect.flatten(Queue.take(announced)), (turn) => ({ ...follow(turn.turnId), ...turn.desk })),
    prompt: Effect.fnUntraced(function* (resume: string, prompt: Prompt) {
      const turnId = randomUUID()
      const request = { turnId, engine: engine.id, cwd, resume, tenant: "", context: "", mayJoinDesk: true }
      yield* methods.OpenTurn({ ...request, settings: { level: "ask" } })
      yield* methods.StartTurn({ turnId, prompt })
      return follow(turnId)
    }),
    /** As when another worker takes over. */
    replaceWorker: Effect.zipRight(Fiber.interrupt(serving), serve),
    shortfall: Effect.map(methods.DeskPlugins({ action: "status" }), ([state]) => state?.seen?.shortfall),
  }
})

/** Loads a plugin as its engine would. By its text, since a `.js` file outside any package may be taken for CommonJS. */
export const loadPlugin = <Module>(path: string) =>
  Effect.promise(
    (): Promise<Module> => import(/* @vite-ignore */ `data:text/javascript;base64,${readFileSync(path, "base64")}`),
  )
