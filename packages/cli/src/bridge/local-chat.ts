import { join, parse } from "node:path"
import { FileSystem } from "@effect/platform/FileSystem"
import type { Configuration } from "@untether/config"
import { layerLocal } from "@untether/local"
import { Deferred, Effect, Layer } from "effect"
import { print } from "../shell.ts"

/** A restart leaves the address in a file, which the next start takes, so that an open page carries on. */
export const localChat = Effect.fnUntraced(function* ({
  folder,
  path,
}: Pick<Configuration["Type"], "folder" | "path">) {
  const fs = yield* FileSystem
  const { name } = parse(path)
  const note = join(folder, name === "untether" ? "address" : `${name}-address`)
  const address = yield* Deferred.make<string>()

  const layer = Effect.gen(function* () {
    const left = yield* Effect.orElseSucceed(Effect.zipLeft(fs.readFileString(note), fs.remove(note)), () => "")
    const [, port = 0, token] = /:(\d+)\/([0-9a-f]{32})$/.exec(left) ?? []
    return layerLocal({ port: Number(port), token, onReady: (url) => Deferred.succeed(address, url) })
  })
  return {
    layer: Layer.unwrapEffect(layer),
    announce: Effect.flatMap(address, (url) => print(`\nOpen the local chat at ${url}\nCtrl-C stops it.\n`)),
    handOver: Effect.ignoreLogged(Effect.flatMap(address, (url) => fs.writeFileString(note, url, { mode: 0o600 }))),
  }
})
