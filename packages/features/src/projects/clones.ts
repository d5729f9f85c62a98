import {
  type Call,
  collection,
  Database,
  Delivery,
  type MachineHandle,
  Machines,
  machineFor,
  newId,
  problem,
  type RunningWork,
  type Services,
} from "@untether/bridge/api"
import { Address, bold, type Content, lines, sentence } from "@untether/chat"
import { Configuration } from "@untether/config"
import type { CloneRequest } from "@untether/machine"
import { Clock, Effect, FiberMap, Schema } from "effect"
import { makeCancels } from "../cancels.ts"
import { added, isAdded, projectWriter } from "./add.ts"
import { aliasFor, readAlias, requireFreeAlias } from "./alias.ts"
import { parseSource } from "./source.ts"

/** A clone that has yet to be reported. Its login is never stored. */
const Pending = Schema.Struct({
  callId: Schema.String,
  alias: Schema.String,
  source: Schema.String,
  machine: Schema.optional(Schema.String),
  destination: Schema.String,
  at: Address,
  replyTo: Schema.String,
  startedAt: Schema.optional(Schema.Number),
})
type Pending = typeof Pending.Type

const LOGIN_NOT_KEPT = "The login in its address was not kept, so a fetch or a push needs one on that machine."

const cloneAndAdd = Effect.fnUntraced(function* (
  { callId, alias, source, machine, destination }: Pending,
  login: CloneRequest["login"],
) {
  const { path, existed } = yield* (yield* machineFor({ machine })).patient.workspace.clone({
    callId,
    source,
    destination,
    login,
  })
  const folder = { machine, directory: path }
  if (!(yield* isAdded(alias, folder)))
    yield* Effect.mapError((yield* projectWriter).add(alias, path, machine), ({ message }) =>
      problem(
        `${message}\nThe clone stays. Add it with \`/projects add ${alias} ${path}${machine === undefined ? "" : ` on ${machine}`}\`.`,
      ),
    )
  return added(
    alias,
    folder,
    existed ? "That folder was a clone of it already, and was left as it is." : login && LOGIN_NOT_KEPT,
  )
})

/** Clones run in the background. Each is stored first, so that after a restart it is asked for again, and reported. */
export const makeClones = Effect.gen(function* () {
  const services = yield* Effect.context<Services>()
  const { transaction, afterCommit } = yield* Database
  const delivery = yield* Delivery
  const machines = yield* Machines
  const pending = yield* collection("clones", Pending)
  const running = yield* FiberMap.make<string>()
  const cancels = yield* makeCancels
  const sendCancel = ({ machine, callId }: Pick<Pending, "machine" | "callId">) =>
    machines.on({ machine }).patient.calls.CancelClone({ callId })

  const follow = (clone: Pending, login?: CloneRequest["login"]) => {
    const { callId, alias, at, replyTo } = clone
    const forget = Effect.flatMap(pending.list(), (all) =>
      Effect.forEach(all, ({ chat, key }) => (key === callId ? pending.remove(chat, key) : Effect.void)),
    )
    return cancels.sendAgain(callId, sendCancel(clone)).pipe(
      Effect.zipRight(cloneAndAdd(clone, login)),
      Effect.catchAll(({ message }) =>
        Effect.succeed<Content>({ body: lines(bold(`⚠️ ${alias} was not added`), sentence(message)) }),
      ),
      Effect.flatMap((content) => transaction(Effect.zipRight(forget, delivery.post({ ...content, to: at, replyTo })))),
      Effect.catchAllDefect(Effect.logError),
      Effect.provide(services),
      Effect.interruptible,
      FiberMap.run(running, callId, { onlyIfMissing: true }),
      Effect.asVoid,
    )
  }

  const start = Effect.fnUntraced(function* (
    call: Call,
    where: MachineHandle,
    typedSource: string,
    typedAlias: string | undefined,
  ) {
    const { place, message, commands, once } = call
    const writer = yield* projectWriter
    const { source, login, name } = yield* parseSource(typedSource)
    const alias = typedAlias === undefined ? aliasFor(name) : readAlias(typedAlias)
    yield* Effect.mapError(requireFreeAlias(alias, commands), (error) =>
      typedAlias === undefined ? problem(`${error.message} Put it after the address.`) : error,
    )
    if ((yield* pending.list()).some(({ value }) => value.alias === alias))
      return yield* problem(`\`${alias}\` is being cloned already. Wait for that to end.`)
    yield* writer.check(alias)
    yield* where.home

    const parent = (yield* (yield* Configuration).current).clone_dir.replace(/\/+$/, "")
    const folder = typedAlias === undefined && /^\w[\w.-]*$/.test(name) ? name : alias
    const clone = {
      callId: newId(),
      alias,
      source,
      machine: where.machine,
      destination: `${parent}/${folder}`,
      at: place.at,
      replyTo: message.id,
      startedAt: yield* Clock.currentTimeMillis,
    }
    const note = sentence(
      `Cloning \`${source}\` into \`${clone.destination}\`. I will say when it is ready. /cancel stops it.`,
    )
    yield* once(
      Effect.all([
        pending.set(place.at.chat, clone.callId, clone),
        delivery.say(place.at, note, { replyTo: message.id, silent: true }),
        afterCommit(follow(clone, login)),
      ]),
    )
  })

  const asWork = ({ callId, alias, machine, at, replyTo, startedAt = 0 }: Pending): RunningWork => ({
    ...{ at, startedAt, text: `Cloning ${alias}…`, messageIds: [replyTo] },
    cancel: cancels.add(callId, sendCancel({ machine, callId })),
  })
  const inChat = (chat: string) => Effect.map(pending.list(chat), (all) => all.map(({ value }) => value))

  return {
    start,
    inChat,
    running: (chat: string) => Effect.map(inChat(chat), (all) => all.map(asWork)),
    resume: Effect.flatMap(pending.list(), (all) => Effect.forEach(all, ({ value }) => follow(value))),
  }
})
export type Clones = Effect.Effect.Success<typeof makeClones>
