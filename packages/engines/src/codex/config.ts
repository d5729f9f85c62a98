import { engineError, type Host } from "@untether/core"
import { Effect, Schema } from "effect"
import { keyed } from "../fields.ts"
import { configFile, profileFile, readToml } from "./about.ts"
import { Config, Table } from "./schema.ts"
import type { Server } from "./server.ts"

const OlderProfiles = Schema.Struct({ profiles: keyed(Table) })

/** A profile is a file of its own, or in older configs a `[profiles.<name>]` table. */
const readProfile = (host: Host, name: string) =>
  readToml(profileFile(host, name)).pipe(
    Effect.orElse(() =>
      readToml(configFile(host)).pipe(
        Effect.flatMap(Schema.decodeUnknown(OlderProfiles)),
        Effect.map(({ profiles }) => profiles[name]),
      ),
    ),
    Effect.flatMap((table) =>
      Effect.all({ overrides: Schema.decodeUnknown(Table)(table), chosen: Schema.decodeUnknown(Config)(table) }),
    ),
    Effect.mapError(() => {
      const message = `The Codex profile \`${name}\` is missing or not valid. Check \`${profileFile(host, name)}\`, or remove \`codex.profile\` from the config.`
      return engineError(message)
    }),
  )

/** The user's config as it now stands for a directory, and the profile's settings, which a thread must be given. */
export const readConfig = Effect.fnUntraced(function* (
  server: Server,
  host: Host,
  profile: string | undefined,
  cwd: string,
) {
  const { config } = yield* server.request("config/read", { cwd }, Schema.Struct({ config: Config }))
  if (!profile) return { config, overrides: {} }
  const { overrides, chosen } = yield* readProfile(host, profile)
  const sandbox_workspace_write = { ...config.sandbox_workspace_write, ...chosen.sandbox_workspace_write }
  return { config: { ...config, ...chosen, sandbox_workspace_write }, overrides }
})
export type UserConfig = Effect.Effect.Success<ReturnType<typeof readConfig>>
