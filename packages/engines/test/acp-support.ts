import { mkdtempSync, rmSync } from "node:fs"
import { tmpdir } from "node:os"
import { join } from "node:path"
import {
  type Action,
  type Engine,
  type Host,
  isRequest,
  type Prompt,
  type Request,
  type RunEvent,
  type Session,
  type Settings,
} from "@untether/core"
import { assertLawful } from "@untether/testkit/contract"
import { Effect, Either, Stream } from "effect"

export const scratch = Effect.acquireRelease(
  Effect.sync(() => mkdtempSync(join(tmpdir(), "untether-acp-"))),
  (folder) => Effect.sync(() => rmSync(folder, { recursive: true, force: true })),
)

/** The same engine, on a host that has been tampered with. */
export const onHost = (engine: Engine, change: (host: Host) => Host): Engine => ({
  ...engine,
  configure: (table) => Either.map(engine.configure(table), (make) => (host) => make(change(host))),
})

export const turn = Effect.fnUntraced(function* (
  session: Session,
  prompt: string | Prompt,
  settings?: Settings,
  onRequest: (id: string) => Effect.Effect<unknown> = () => Effect.die("Nothing should be asked"),
) {
  const events: Array<RunEvent> = []
  const asked: Array<Request> = []
  yield* Stream.runForEach(session.run(typeof prompt === "string" ? { text: prompt } : prompt, settings), (event) => {
    events.push(event)
    if (event._tag !== "Action" || event.phase !== "started" || !isRequest(event.detail)) return Effect.void
    asked.push(event.detail)
    return onRequest(event.id)
  })
  const finished = events.filter((event): event is Action => event._tag === "Action" && event.phase === "completed")
  return { end: assertLawful(events), asked, finished }
})
