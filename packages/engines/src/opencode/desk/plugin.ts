import { join } from "node:path"
import type { Desk } from "@untether/core"
import { type DeskAddress, deskStamp } from "@untether/core"
import { LINK, NODE_TRANSPORT } from "../../desk/client.ts"
import { configFolder } from "../about.ts"

/**
 * A terminal listens on no port, so only a plugin's `client` reaches it. That has no call for approvals or questions,
 * which go by its private `_client`. Each report names its `root`, the session that a subagent's belongs to.
 */
const source = (address: DeskAddress) => `// ${deskStamp(address)}
const linkTo = ${LINK}
const transport = (${NODE_TRANSPORT})(${JSON.stringify(address.socket)}, "opencode")
const REPORTED = /^(session\\.(status|error)|message\\.(part\\.)?updated|(permission|question)\\.(asked|replied|rejected))$/

export const UntetherDesk = async ({ client, directory }) => {
  // untether's own sessions load this too, as does \`opencode run\`.
  if (process.env.OPENCODE_CLIENT || !/tui.worker/.test(process.argv[1] ?? "")) return {}
  const roots = new Map(), agents = new Map()
  const raw = client._client
  const succeeds = async (call) => {
    const { error, response } = await call
    if (error && response?.status !== 404) throw new Error(error.data?.message ?? error.message ?? JSON.stringify(error))
    return !error
  }
  const rootOf = async (id) => {
    if (!roots.has(id)) {
      const { data } = await client.session.get({ path: { id } })
      roots.set(id, data.parentID ? await rootOf(data.parentID) : id)
    }
    return roots.get(id)
  }
  const open = (root) => {
    link.forget("open")
    link.report("open", { root, type: "open" })
  }

  const prompt = async ({ sessionId: id, parts }) => {
    // Without its agent, a session in plan mode would run as \`build\`.
    const agent = agents.get(id) ?? (await client.session.messages({ path: { id } })).data.findLast(({ info }) => info.role === "user")?.info.agent
    await raw?.post({ url: "/tui/select-session", body: { sessionID: id } })
    return succeeds(client.session.promptAsync({ path: { id }, body: { agent, parts } }))
  }
  const latest = async () =>
    (await client.session.list()).data.filter((each) => !each.parentID).sort((a, b) => b.time.updated - a.time.updated)[0]?.id
  const obey = async (command) => {
    const { type, sessionId: id, url, body } = command
    if (type === "prompt") return prompt(command)
    if (type === "interrupt") return succeeds(client.session.abort({ path: { id } }))
    if (type === "post") return succeeds(raw.post({ url, body }))
    const resumed = agents.size === 0 && (id ?? (await latest()))
    if (resumed) open(resumed)
  }
  const hello = () => ({ cwd: directory, pid: process.pid, canReply: typeof raw?.post === "function" })
  const link = linkTo({ ...transport, hello, obey })

  const report = async ({ type, properties }) => {
    const { info, part } = properties
    const id = properties.sessionID ?? info?.sessionID ?? part?.sessionID
    const root = await rootOf(id)
    if (root !== id && !/^(permission|question)/.test(type)) return
    if (info?.role === "user") {
      agents.set(id, info.agent)
      open(id)
    }
    // A picture, and the output of a command that is still running, are of no use to a chat.
    if (part && (!["text", "tool"].includes(part.type) || part.state?.metadata?.output && part.state.status === "running")) return
    const slim = part?.state ? { part: { ...part, state: { ...part.state, attachments: undefined } } } : {}
    link.report(root, { root, type, properties: { ...properties, ...slim } })
    if (properties.status?.type === "idle") link.end(root)
  }
  let reported = Promise.resolve()
  return {
    event: async ({ event }) => {
      if (REPORTED.test(event.type)) reported = reported.then(() => report(event)).catch(() => {})
    },
  }
}
`

export const plugin: Desk["plugin"] = (place, address) => {
  const root = join(configFolder(place), "plugins", "untether.js")
  return { root, files: [[root, source(address)]] }
}
