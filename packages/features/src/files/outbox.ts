import {
  collection,
  Database,
  Delivery,
  type Feature,
  machineFor,
  machineOf,
  NO_CHAT,
  type Receipt,
  type Result,
  type Run,
  RunOrigin,
  type Services,
} from "@untether/bridge/api"
import { Address, lines, sentence, Transport } from "@untether/chat"
import type { Config } from "@untether/config"
import { makeLocks } from "@untether/core"
import { OutboxContents, type OutboxItem } from "@untether/machine"
import { Effect, Fiber, Schema } from "effect"
import { firstFew } from "../lists.ts"
import { type Enclosure, fenceAround, fileSettings } from "./access.ts"
import { pack } from "./get.ts"

const PICTURE = /\.(png|jpe?g|webp)$/i
const MOST_NAMED = 20

/** A run that has ended, whose outbox is still to be emptied. */
const EndedRun = Schema.Struct({
  envelope: Schema.Struct({ to: Address, replyTo: Schema.optional(Schema.String), origin: RunOrigin }),
  directory: Schema.String,
  since: Schema.Number,
  succeeded: Schema.Boolean,
})
type EndedRun = typeof EndedRun.Type

const isOn = ({ enabled, outbox_enabled }: Config["chat"]["files"]) => enabled && outbox_enabled

const briefing = ({ chat: { files } }: Config) =>
  isOn(files)
    ? `To send the user a file or a picture, write or copy it into \`${files.outbox_dir}/\` in the working directory \
(make that if need be). Up to ${files.outbox_max_files} files are sent after your answer\
${files.outbox_cleanup ? ", and all but pictures are then deleted from there" : ""}.`
    : undefined

const toEmpty = Effect.fnUntraced(function* ({ job, status, origin }: Run, { outcome }: Result) {
  if (status.startedAt === undefined || !isOn(yield* fileSettings)) return undefined
  const envelope = { to: job.place.at, replyTo: job.replyTo, origin }
  return {
    envelope,
    directory: job.directory,
    since: status.startedAt,
    succeeded: outcome === "done",
  } satisfies EndedRun
})

const notice = (reasons: ReadonlyArray<string>) =>
  lines(
    "⚠️ Not sent from the outbox:",
    firstFew(reasons, MOST_NAMED, (reason) => sentence(`• ${reason}`)),
  )

const heldBack = ({ path }: OutboxItem) => `\`${path}\` stays, as the run did not finish. Use \`/file get\` for it.`

const collect = Effect.fnUntraced(function* ({ workspace, fence }: Enclosure, since: number) {
  const { outbox_dir: folder, outbox_max_files, outbox_deliver_directories } = yield* fileSettings
  const limits = { mostFiles: outbox_max_files, mostBytes: (yield* Transport).limits.uploadBytes }
  return yield* Effect.catchAll(
    workspace.collectOutbox({ ...fence, ...limits, folder, since, directories: outbox_deliver_directories }),
    // A project folder that has gone had nothing to send.
    ({ reason, message }) =>
      Effect.succeed(
        OutboxContents.make({ send: [], skipped: reason === "missing" ? [] : [{ name: folder, message }] }),
      ),
  )
})

const clearOnceDelivered = Effect.fnUntraced(function* (
  { workspace, fence }: Enclosure,
  folder: string,
  posted: ReadonlyArray<{ readonly item: OutboxItem; readonly receipt: Receipt }>,
) {
  // A chat may recompress a picture, so its original stays, where `git add -A` must not pick it up.
  if (posted.some(({ item }) => PICTURE.test(item.name)))
    yield* Effect.ignoreLogged(workspace.hideOutbox({ ...fence, folder }))
  for (const { item, receipt } of posted)
    if (!PICTURE.test(item.name) && (yield* receipt).length > 0)
      yield* Effect.ignoreLogged(workspace.clearOutbox({ ...fence, folder, delivered: [item] }))
})

/** Sends what the agent leaves in its outbox, after the answer. */
export const outbox: Feature = Effect.gen(function* () {
  const services = yield* Effect.context<Services>()
  const scope = yield* Effect.scope
  const delivery = yield* Delivery
  const { transaction } = yield* Database
  const pending = yield* collection("outbox-rounds", EndedRun)
  // Runs that overlap in one directory see the same files.
  const sent = yield* collection("outbox-sent", Schema.Literal(true), "7 days")
  const directories = makeLocks()
  const leftOver = yield* pending.list()

  const empty = Effect.fnUntraced(function* ({ envelope, directory, since, succeeded }: EndedRun) {
    const settings = yield* fileSettings
    const { machine, patient } = yield* machineFor(envelope.origin)
    const enclosure = yield* fenceAround(patient.workspace, directory)
    const keyOf = ({ mark }: OutboxItem) => (machine === undefined ? mark : `${machine} ${mark}`)
    const { send, skipped } = yield* collect(enclosure, since)
    const fresh = yield* Effect.filter(send, (item) => sent.get(NO_CHAT, keyOf(item)).pipe(Effect.map(Boolean)), {
      negate: true,
    })
    const [failures, packed] = yield* Effect.partition(succeeded ? fresh : [], (item) =>
      Effect.map(pack(enclosure, item), (content) => ({ item, ...content })),
    )
    const reasons = [
      ...[...failures, ...skipped].map(({ message }) => message),
      ...(succeeded ? [] : fresh.map(heldBack)),
    ]

    const posted = yield* Effect.gen(function* () {
      const all = yield* Effect.forEach(packed, ({ item, body, file }) => {
        const outgoing = { ...envelope, body, file: { ...file, picture: PICTURE.test(file.name) }, silent: true }
        return Effect.map(
          Effect.zipRight(sent.set(NO_CHAT, keyOf(item), true), delivery.post(outgoing)),
          (receipt) => ({
            item,
            receipt,
          }),
        )
      })
      if (settings.outbox_notify_skipped && reasons.length > 0)
        yield* delivery.post({ ...envelope, body: notice(reasons), silent: true })
      yield* pending.remove(NO_CHAT, envelope.origin.runId)
      return all
    }).pipe(transaction)
    if (settings.outbox_cleanup)
      yield* Effect.forkIn(Effect.interruptible(clearOnceDelivered(enclosure, settings.outbox_dir, posted)), scope)
  })

  const finish = (ended: EndedRun | undefined) =>
    ended === undefined
      ? Effect.void
      : directories(`${machineOf(ended.envelope.origin)} ${ended.directory}`)(empty(ended)).pipe(
          Effect.catchAll(({ message }) =>
            Effect.zipRight(Effect.logWarning(message), pending.remove(NO_CHAT, ended.envelope.origin.runId)),
          ),
        )

  return {
    briefing,
    // Noted before the answer is stored, so that a crash just after it cannot strand the files.
    garnish: (run, result) =>
      toEmpty(run, result).pipe(
        Effect.tap((ended) => ended && pending.set(NO_CHAT, run.job.id, ended)),
        Effect.as(undefined),
        Effect.provide(services),
      ),
    // In a fiber of its own, so that it outlasts the hook's time limit while a machine is away.
    afterRun: (run, result) =>
      Effect.flatMap(toEmpty(run, result), finish).pipe(
        Effect.provide(services),
        Effect.interruptible,
        Effect.forkIn(scope),
        Effect.flatMap(Fiber.join),
      ),
    // Each is read again, since recovery may have emptied that outbox already.
    chore: Effect.forEach(leftOver, ({ key }) => Effect.flatMap(pending.get(NO_CHAT, key), finish), {
      concurrency: "unbounded",
    }),
  }
})
