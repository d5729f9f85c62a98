// A `Machine`'s methods over a link that comes and goes.
import { createHash } from "node:crypto"
import type * as RpcGroup from "@effect/rpc/RpcGroup"
import { Effect, Stream } from "effect"
import { eachTurnOnce, untilAnswered } from "../client/routes.ts"
import { MachineError, type UnknownTurn, type WorkspaceError, workspaceError } from "../errors.ts"
import type { Download } from "../files.ts"
import { type MachineMethods, MachineRpcs } from "../machine.ts"
import { resumingEvents } from "../resuming-events.ts"
import { callNamed } from "../wire/by-name.ts"
import { everyMethod, LinkLost } from "../wire/rpc.ts"
import type { KeptLink } from "./link.ts"

type Failure = WorkspaceError | MachineError

/** After a lost link it is read again. What was passed on already is skipped, once it has proved to be the same. */
export const resumingDownload = (
  read: Stream.Stream<Uint8Array, Failure | LinkLost>,
  { path, mostBytes }: Pick<Download, "path" | "mostBytes">,
): Stream.Stream<Uint8Array, Failure> =>
  Stream.suspend(() => {
    const changed = workspaceError("failed", `\`${path}\` changed while the link was down. Ask for it again.`)
    const passed = createHash("sha256")
    let passedBytes = 0
    const attempt = (): Stream.Stream<Uint8Array, Failure> => {
      const expected = passed.copy().digest("hex")
      const repeated = createHash("sha256")
      let toSkip = passedBytes
      const newPart = (bytes: Uint8Array) => {
        const old = bytes.subarray(0, toSkip)
        toSkip -= old.length
        repeated.update(old)
        if (old.length > 0 && toSkip === 0 && repeated.copy().digest("hex") !== expected) return Effect.fail(changed)
        const fresh = bytes.subarray(old.length)
        passed.update(fresh)
        passedBytes += fresh.length
        return passedBytes > mostBytes
          ? Effect.fail(workspaceError("too-large", `\`${path}\` is over the size limit. Send it in smaller parts.`))
          : Effect.succeed(fresh)
      }
      return read.pipe(
        Stream.mapEffect(newPart),
        Stream.filter(({ length }) => length > 0),
        Stream.concat(Stream.suspend(() => (toSkip > 0 ? Stream.fail(changed) : Stream.empty))),
        Stream.catchTag("LinkLost", attempt),
      )
    }
    return attempt()
  })

export const callsOver = (link: KeptLink, background: (work: Effect.Effect<unknown>) => unknown): MachineMethods => {
  type Remote = Effect.Effect.Success<KeptLink["methods"]>
  const stream = <A, E>(open: (remote: Remote) => Stream.Stream<A, E>) => Stream.unwrap(Effect.map(link.methods, open))

  const plain = everyMethod<RpcGroup.Rpcs<typeof MachineRpcs>>(
    MachineRpcs,
    ({ name }, payload) =>
      untilAnswered(
        Effect.flatMap(link.methods, (remote) => callNamed<Effect.Effect<unknown, unknown>>(remote, name, payload)),
      ),
    // Not repeated: the other end calls it off when the link goes.
    ({ name }, payload) =>
      Stream.mapError(
        stream((remote) => callNamed<Stream.Stream<unknown, unknown>>(remote, name, payload)),
        (error) => (error instanceof LinkLost ? new MachineError({ message: "The link was lost. Try again." }) : error),
      ),
  )
  const ifUp = (work: Effect.Effect<unknown>) => Effect.sync(() => void (link.isUp() && background(work)))

  return {
    ...plain,
    Configure: (config) =>
      Effect.suspend(() => {
        link.configure(config)
        return ifUp(link.methods)
      }),
    Warm: (request) => ifUp(Effect.flatMap(link.methods, ({ Warm }) => Effect.ignore(Warm(request)))),
    Events: resumingEvents<UnknownTurn, LinkLost>(LinkLost, (request) => stream(({ Events }) => Events(request))),
    Watch: () =>
      stream(({ Watch }) => Stream.concat(Watch(), Stream.never)).pipe(
        Stream.catchTag("LinkLost", () => Stream.empty),
        Stream.forever,
        eachTurnOnce,
      ),
    Download: (request) =>
      resumingDownload(
        stream(({ Download }) => Download(request)),
        request,
      ),
  }
}
