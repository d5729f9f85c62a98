import { randomUUID } from "node:crypto"
import { Transport } from "@untether/chat"
import { Configuration, statePath } from "@untether/config"
import { Effect, Layer, Option } from "effect"
import { Engines } from "../machines/engines.ts"
import { ProcessOwner } from "../machines/process-owner.ts"
import { problem } from "../problem.ts"
import { layerMovedChats } from "../routing/moved-chats.ts"
import { layerDatabase } from "../store/database.ts"
import { Moves } from "../store/moves.ts"
import { checkDefaultEngine, checkTopics } from "./checks.ts"

/** A real start would wait for as long as it took, which is no better than failing for someone who is away. */
const CONNECT_WITHIN = "20 seconds"

const layerTrial = Engines.Default.pipe(
  // The real one would end the processes of the bridge that is running.
  Layer.provide(Layer.succeed(ProcessOwner, ProcessOwner.make({ mark: randomUUID() }))),
  Layer.provideMerge(layerMovedChats),
  Layer.provide(Moves.Default),
  Layer.provide(
    Layer.unwrapEffect(
      Effect.map(Configuration, (found) => layerDatabase(statePath(found, ".db"), { readonly: true })),
    ),
  ),
)

const checkTransport = (transport: Transport["Type"]) =>
  Effect.zipRight(transport.connect, Effect.provideService(checkTopics, Transport, transport)).pipe(
    Effect.timeoutFail({
      duration: CONNECT_WITHIN,
      onTimeout: () =>
        problem(`The chat service did not answer in ${CONNECT_WITHIN}. Check its address, any proxy and the network.`),
    }),
  )

/**
 * Fails with whatever would stop the bridge from starting. It stores nothing and takes no messages, so it can run
 * beside a bridge on the same config. The transport is checked if one is provided.
 */
export const tryStart = Effect.gen(function* () {
  yield* checkDefaultEngine
  const transport = yield* Effect.serviceOption(Transport)
  if (Option.isSome(transport)) yield* checkTransport(transport.value)
}).pipe(Effect.provide(layerTrial))
