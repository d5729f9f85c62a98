import { type Call, type Command, doubtBranch, problem, Router, usage, words } from "@untether/bridge/api"
import { Effect } from "effect"
import { replyingTo } from "../destination.ts"
import { locate, requireAccess } from "./access.ts"
import { sendPath } from "./get.ts"
import { describeUploads, saveAll } from "./put.ts"

/** Phones turn two hyphens into a dash. */
const FORCE = /^(?:--|[—–])force(?:\s+|$)/
const isForce = (word: string) => word !== "" && word.replace(FORCE, "") === ""

const put = Effect.fnUntraced(function* ({ place, message }: Call, text: string) {
  const { replyTo } = message
  const attachments = message.attachments.length > 0 ? message.attachments : (replyTo?.attachments ?? [])
  if (attachments.length === 0)
    return yield* problem(
      "There is no file to save. Send `/file put [path]` as a file's caption, or as a reply to one.",
    )
  // The file replied to may be a forward, whose caption must not choose the project.
  const said = { text: text.replace(FORCE, ""), replyTo: replyTo?.fromBot ? replyTo : undefined }
  const { site, rest } = yield* locate(place, said)
  const given = yield* words(rest)
  const [path, ...surplus] = given.filter((word) => !isForce(word))
  if (surplus.length > 0) return yield* usage('/file put [--force] ["a path"]')
  const force = FORCE.test(text) || given.some(isForce)
  return { body: describeUploads(site, yield* saveAll(site, attachments, { path, force })), origin: site.context }
})

const get = Effect.fnUntraced(function* (call: Call, text: string) {
  const { site, rest } = yield* locate(call.place, { ...call.message, text })
  const [path, ...surplus] = yield* words(rest)
  if (!path || surplus.length > 0) return yield* usage('/file get "a path"')
  yield* sendPath(site, path, replyingTo(call), site.context)
  return undefined
})

export const fileCommand: Command = {
  name: "file",
  description: "Put a file into the project, or get one from it",
  listed: ({ chat }) => chat.files.enabled,
  onText: Effect.fnUntraced(function* (call) {
    yield* requireAccess(call.place)
    const [, verb, text = ""] = /^(put|get)(?:\s+(.*))?$/is.exec(call.args) ?? []
    if (!verb) return yield* problem("Usage: `/file put [--force] [path]` with a file, or `/file get <path>`")
    const { context } = yield* (yield* Router).resolve(call.place, { text: text.replace(FORCE, "") })
    if (yield* doubtBranch(call, context.value)) return
    return yield* verb.toLowerCase() === "put" ? put(call, text) : get(call, text)
  }),
}
