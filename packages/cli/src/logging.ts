import { closeSync, openSync, writeSync } from "node:fs"
import { resolve } from "node:path"
import { inspect, styleText } from "node:util"
import { problem } from "@untether/bridge"
import { cleanText } from "@untether/chat"
import { codeOf } from "@untether/config"
import { Array as Arr, Cause, Effect, FiberRef, HashMap, HashSet, Logger, LogLevel } from "effect"
import { Shell } from "./shell.ts"

const LEVELS = new Map<string, LogLevel.LogLevel>([
  ["debug", LogLevel.Debug],
  ["info", LogLevel.Info],
  ["warn", LogLevel.Warning],
  ["warning", LogLevel.Warning],
  ["error", LogLevel.Error],
  ["critical", LogLevel.Fatal],
])

const COLOURS = { debug: "gray", info: "green", warning: "yellow", error: "red", fatal: "red" } as const
const isColoured = (level: string): level is keyof typeof COLOURS => level in COLOURS

const isTrue = (text: string | undefined) => /^(1|true|yes|on)$/i.test(text ?? "")

const asText = (value: unknown) => {
  if (typeof value === "string") return value
  return value instanceof Error
    ? value.message
    : inspect(value, { depth: 6, breakLength: Number.POSITIVE_INFINITY, maxStringLength: null })
}

const openLog = (path: string) =>
  Effect.acquireRelease(
    Effect.try({
      try: () => openSync(path, "a", 0o600),
      catch: (error) =>
        problem(`The log ${path} cannot be written (${codeOf(error)}). Set \`UNTETHER_LOG_FILE\` to a path that can.`),
    }),
    (file) => Effect.sync(() => closeSync(file)),
  )

/** For the rest of the scope, logs go to stderr, and to a file if one is named, with secrets masked. */
export const startLogging = Effect.fnUntraced(function* (debug = false) {
  const { env, cwd, stderr, masked } = yield* Shell
  const variable = (name: string) => (env[`UNTETHER_${name}`] || env[`TAKOPI_${name}`])?.trim()
  const least = debug ? LogLevel.Debug : (LEVELS.get(variable("LOG_LEVEL")?.toLowerCase() ?? "") ?? LogLevel.Info)
  const tracing = isTrue(variable("TRACE_PIPELINE"))
  const json = variable("LOG_FORMAT")?.toLowerCase() === "json"
  const colour = variable("LOG_COLOR") ? isTrue(variable("LOG_COLOR")) : stderr.isTTY && !env.NO_COLOR
  const path = variable("LOG_FILE") ?? (debug ? "debug.log" : undefined)
  const file = path ? yield* openLog(resolve(cwd, path)) : undefined

  const logger = Logger.make(({ logLevel, message, cause, annotations, date }) => {
    const raised = tracing && HashMap.has(annotations, "pipeline") && LogLevel.lessThan(logLevel, LogLevel.Info)
    const shown = raised ? LogLevel.Info : logLevel
    if (LogLevel.lessThan(shown, least)) return

    const explain = least === LogLevel.Debug ? Cause.pretty : (it: typeof cause) => asText(Cause.squash(it))
    const event = masked(
      [...Arr.ensure(message).map(asText), ...(Cause.isEmpty(cause) ? [] : [explain(cause)])].join(" "),
    )
    const fields = [...annotations].flatMap(([key, value]) =>
      value === undefined ? [] : [[key, masked(asText(value))] as const],
    )
    const [timestamp, level] = [date.toISOString(), shown._tag.toLowerCase()]
    const record = `${JSON.stringify({ ...Object.fromEntries(fields), timestamp, level, event })}\n`
    const label = colour && isColoured(level) ? styleText(COLOURS[level], level, { validateStream: false }) : level
    // Indented, so that text from a chat or an engine cannot pass for a line of ours.
    const words = cleanText([event, ...fields.map((field) => field.join("="))].join(" ")).replaceAll("\n", "\n  ")
    stderr.write(json ? record : `${timestamp} ${label} ${words}\n`)
    try {
      if (file !== undefined) writeSync(file, record)
    } catch {
      // A full disk must not fail whatever was being logged, and the line is on stderr too.
    }
  })
  yield* Effect.locallyScoped(FiberRef.currentLoggers, HashSet.make(logger))
  yield* Effect.locallyScoped(FiberRef.currentMinimumLogLevel, tracing ? LogLevel.Debug : least)
})
