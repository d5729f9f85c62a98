import { capture, type EngineError, engineError, type Host, type Inspection, unexpectedExit } from "@untether/core"
import { Effect } from "effect"
import { INSTALL } from "./about.ts"
import { CANCELLED, isDialog } from "./dialogs.ts"
import { describeModel } from "./models.ts"
import type { Options } from "./options.ts"
import { connect } from "./rpc.ts"
import { Models, SessionState } from "./schema.ts"

/** Older versions never say that a turn is over. */
const OLDEST = "1.1.0"

/** Pi's version, unless it is too old. */
export const usableVersion = Effect.fnUntraced(function* (host: Host) {
  const ending = yield* capture(host, { command: "pi", args: ["--version"], cwd: host.home })
  // Only at the start of a line: a crash under an old Node names that version too.
  const version = /^\d+\.\d+\.\d+/m.exec(`${ending.stdout}\n${ending.stderr}`)?.[0]
  if (!version) return yield* unexpectedExit("Pi", ending)
  if (version.localeCompare(OLDEST, "en", { numeric: true }) >= 0) return version
  const message = `Pi ${version} is too old: untether needs ${OLDEST} or later. Under Node 22.19 or later, run \`${INSTALL}@latest\`.`
  return yield* engineError(message)
})

/** A process that is never prompted. Nobody is there to answer an extension's dialog. */
export const startUnprompted = Effect.fnUntraced(function* (
  host: Host,
  options: Options,
  cwd: string,
  session: ReadonlyArray<string>,
) {
  const child = yield* host.spawn({ command: "pi", args: ["--mode", "rpc", ...session, ...options.extra_args], cwd })
  return yield* connect(child, (event) =>
    event.type === "extension_ui_request" && isDialog(event)
      ? child.send({ type: "extension_ui_response", id: event.id, ...CANCELLED })
      : Effect.void,
  )
})

/** The models that Pi has credentials for. */
export const listModels = Effect.fnUntraced(function* (host: Host, options: Options, cwd: string) {
  const rpc = yield* startUnprompted(host, options, cwd, ["--no-session"])
  const state = yield* rpc.request("get_state", {}, SessionState)
  const { models } = yield* rpc.request("get_available_models", {}, Models)
  return models.map((model) => describeModel(model, state.model))
}, Effect.scoped)

export const inspect = Effect.fnUntraced(function* (
  host: Host,
  options: Options,
): Effect.fn.Return<Inspection, EngineError> {
  const version = yield* usableVersion(host)
  const models = yield* listModels(host, options, host.home)
  return { version, login: models.length > 0 ? "signed in" : "signed out" }
})
