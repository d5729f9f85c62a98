import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { afterAll } from "@effect/vitest"
import {
  type Action,
  type Engine,
  type Host,
  isRequest,
  type Prompt,
  type RunEvent,
  type Session,
  type Settings,
} from "@untether/core"
import { assertLawful } from "@untether/testkit/contract"
import { Effect, Either, Stream } from "effect"

/** A PNG of one pixel. */
export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=="

export const scratch = Effect.acquireRelease(
  Effect.sync(() => realpathSync(mkdtempSync(join(tmpdir(), "untether-engines-")))),
  (folder) => Effect.sync(() => rmSync(folder, { recursive: true, force: true })),
)

/** A home that lasts as long as the test file. */
export const homeForAll = () => {
  const home = mkdtempSync(join(tmpdir(), "untether-home-"))
  afterAll(() => rmSync(home, { recursive: true }))
  return home
}

/** Adds to a file, making it and its folders if need be. */
export const put = (path: string, text: string) => {
  mkdirSync(dirname(path), { recursive: true })
  writeFileSync(path, text, { flag: "a" })
}

/** The same engine, on a host that has been tampered with. */
export const onHost = (engine: Engine, change: (host: Host) => Host): Engine => ({
  ...engine,
  configure: (table) => Either.map(engine.configure(table), (make) => (host) => make(change(host))),
})

type Reaction = (action: Action) => Effect.Effect<unknown> | false | undefined

/** Follows a run to its lawful end, reacting to actions as they start. `details` are those of the finished ones. */
export const observe = Effect.fnUntraced(function* (run: Stream.Stream<RunEvent>, react?: Reaction) {
  const events = yield* run.pipe(
    Stream.tap((event) => (event._tag === "Action" && event.phase === "started" && react?.(event)) || Effect.void),
    Stream.runCollect,
  )
  const actions = [...events].filter((event) => event._tag === "Action")
  const finished = actions.filter(({ phase }) => phase === "completed")
  const asked = actions.flatMap(({ phase, detail }) => (phase === "started" && isRequest(detail) ? [detail] : []))
  return { end: assertLawful(events), asked, finished, details: finished.map(({ detail }) => detail) }
})

/** One turn, whose `Completed` is also spread into the result. */
export const run = (session: Session, prompt: string | Prompt, settings?: Settings, react?: Reaction) =>
  Effect.map(observe(session.run(typeof prompt === "string" ? { text: prompt } : prompt, settings), react), (seen) => ({
    ...seen.end,
    ...seen,
  }))

/** A turn that hands each request to `onRequest`, and without one allows none. */
export const turn = (
  session: Session,
  prompt: string | Prompt,
  settings?: Settings,
  onRequest: (id: string) => Effect.Effect<unknown> = () => Effect.die("Nothing should be asked"),
) => run(session, prompt, settings, ({ id, detail }) => isRequest(detail) && onRequest(id))
