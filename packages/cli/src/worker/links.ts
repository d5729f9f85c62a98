import { randomUUID } from "node:crypto"
import { realpath } from "node:fs/promises"
import { dirname, join } from "node:path"
import { BUNDLE_NAME, makeLinks } from "@untether/machine/links"
import type { WorkerFolder } from "@untether/machine/wire"
import { Effect, Redacted } from "effect"
import type { Survey } from "../installation.ts"
import { Shell } from "../shell.ts"
import { workerEnvironment } from "./environment.ts"

const linksAs = Effect.fnUntraced(function* (identity: string, token: string | undefined, temporary: boolean) {
  const { env, script } = yield* Shell
  const installed = yield* Effect.promise(() => realpath(script).catch(() => script))
  const bundle = join(dirname(installed), BUNDLE_NAME)
  return yield* makeLinks({ identity, temporary, bundle, env: workerEnvironment(env, token) })
})

/** The path counts too, so that a copy of a bridge's folder has no claim on the original's workers. */
export const linksOf = (folder: WorkerFolder, token: string | undefined) =>
  Effect.flatMap(folder.secret, (secret) => linksAs(`${Redacted.value(secret)}${folder.markOf("")}`, token, false))

/** Links with workers of their own, which leave a running bridge's alone. */
export const trialLinks = ({ setting }: Survey) =>
  Effect.suspend(() => linksAs(randomUUID(), setting("transports.telegram.bot_token"), true))
