import { GATE_CLIENT } from "../gate.ts"

export const GATE_VARIABLE = "UNTETHER_GATE"

/**
 * Runs inside Gemini, by `node --import`, and puts each tool call to the gate with what Gemini's own policy made of it.
 *
 * Gemini has no setting that does this. Over ACP it fires no hook and names no arguments, a subagent's requests never
 * arrive, and a policy of ours would either yield to the user's allow rules or override their deny rules. So this wraps
 * three classes that its bundle exports. If they are not there it changes nothing, and the gate is never greeted.
 */
export const PRELOAD = `
import { readFileSync, realpathSync } from "node:fs"
import { pathToFileURL } from "node:url"

const send = ${GATE_CLIENT}
const gate = process.env.${GATE_VARIABLE}
const check = async (call) => {
  const { refusal } = await send(gate, call)
  if (refusal !== "") throw new Error(refusal)
}

const wrap = (object, name, around) => {
  const original = object[name]
  object[name] = function (...args) {
    return around.call(this, original, ...args)
  }
}

const findCore = async () => {
  const entry = pathToFileURL(realpathSync(process.argv[1]))
  if (!entry.pathname.endsWith("/gemini.js")) return
  for (const [, chunk] of readFileSync(entry, "utf8").matchAll(/^import "(\\.\\/chunk-[\\w-]+\\.js)"/gm)) {
    const core = await import(new URL(chunk, entry))
    if (core.BaseDeclarativeTool?.prototype.build && core.PolicyEngine?.prototype.check && core.Config) return core
  }
}

const attach = (core) => {
  const verdicts = new WeakMap()
  let config

  wrap(core.Config.prototype, "initialize", async function (initialize, ...args) {
    // The session gets a config of its own, after the one that the process starts with.
    config = this
    // The commands and servers that Gemini starts must not load this.
    delete process.env.${GATE_VARIABLE}
    process.env.NODE_OPTIONS = (process.env.NODE_OPTIONS ?? "").replace(/ ?--import=\\S+\\/untether\\/\\w+\\.mjs/, "")
    await check({ type: "hello" })
    const result = await initialize.apply(this, args)
    await check({ type: "hooks", any: !this.getHookSystem || Boolean(this.getHookSystem()?.getAllHooks().length) })
    return result
  })

  // The result names one rule, though each part of a command may have met its own.
  wrap(core.PolicyEngine.prototype, "check", async function (original, call, server, annotations, subagent, ...rest) {
    const parts = []
    const engine = Object.create(this)
    wrap(engine, "checkInternal", async function (checkPart, ...args) {
      const part = await checkPart.apply(this, args)
      parts.push(part)
      return part
    })
    const result = await original.call(engine, call, server, annotations, subagent, ...rest)
    const rules = [result, ...parts].flatMap(({ rule }) =>
      rule ? [{ decision: rule.decision, source: rule.source, narrow: Boolean(rule.argsPattern) }] : [])
    if (call.args) verdicts.set(call.args, { decision: result.decision, rules, subagent })
    return result
  })

  wrap(core.BaseDeclarativeTool.prototype, "build", function (build, ...args) {
    const { name, kind, serverName, toolAnnotations } = this
    const call = build.apply(this, args)
    if (name === "exit_plan_mode") return call
    let confirmation
    wrap(call, "shouldConfirmExecute", async (shouldConfirm, ...args) => {
      // For an edit this reads the file, and may send it to a model.
      if (kind !== "edit") confirmation = await shouldConfirm.apply(call, args)
      return false
    })
    wrap(call, "execute", async (execute, ...args) => {
      const { params } = call
      if (!verdicts.has(params)) await config.getPolicyEngine().check({ name, args: params }, serverName, toolAnnotations)
      await check({
        type: "call",
        tool: name,
        kind,
        args: params,
        ...verdicts.get(params),
        confirms: Boolean(confirmation),
        paths: call.toolLocations().map(({ path }) => path),
        directory: config.getTargetDir(),
        workspace: config.getWorkspaceContext().getDirectories(),
        plans: config.isPlanMode() ? config.storage.getPlansDir() : undefined,
      })
      if (confirmation) await confirmation.onConfirm("proceed_once")
      return execute.apply(call, args)
    })
    return call
  })
}

const core = gate && (await findCore().catch(() => undefined))
if (core) attach(core)
`
