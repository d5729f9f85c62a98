import assert from "node:assert/strict"
import { readFileSync } from "node:fs"
import { type Child, EngineError, type Host, type Launch, type ProcessExit } from "@untether/core"
import { Deferred, Effect, Exit, Mailbox, Predicate, Record, Schema, type Scope } from "effect"

/**
 * One line of a recording.
 * - `spawn` begins a process; `data` is its argv.
 * - `in` waits for a message of the same kind. The message must also contain `expect`, if that is given.
 * - `out` and `err` are printed: a string as it is, anything else as JSON.
 * - `stall` keeps the process at work until it is stopped, even once its input is closed.
 * - `exit` ends the process there and then. Without one, it lives until its input or its scope is closed.
 */
const Line = Schema.Union(
  Schema.Struct({
    dir: Schema.Literal("spawn", "in", "out", "err"),
    data: Schema.Unknown,
    expect: Schema.optional(Schema.Unknown),
  }),
  Schema.Struct({ dir: Schema.Literal("stall") }),
  Schema.Struct({
    dir: Schema.Literal("exit"),
    data: Schema.Struct({ code: Schema.NullOr(Schema.Number), signal: Schema.NullOr(Schema.String) }),
  }),
)
export type Recording = ReadonlyArray<typeof Line.Type>

export const readRecording = (file: string | URL): Recording =>
  readFileSync(file, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => Schema.decodeSync(Schema.parseJson(Line))(line))

export interface Replay {
  readonly host: Host
  readonly launches: ReadonlyArray<Launch>
  /** Every message that the engine wrote, to any process. */
  readonly sent: ReadonlyArray<unknown>
  /** The kinds of message that the recording still waits for. */
  readonly awaited: () => ReadonlyArray<string>
}

const field = (value: unknown, key: string) => (Predicate.isRecord(value) ? value[key] : undefined)
const asText = (data: unknown) => (typeof data === "string" ? data : JSON.stringify(data))

const kindOf = (message: unknown) =>
  [field(message, "method"), field(message, "type"), field(field(message, "request"), "subtype")]
    .filter(Predicate.isString)
    .join(" ") || `${field(message, "error") ? "error" : "result"} for ${field(message, "id")}`

const contains = (whole: unknown, part: unknown): boolean =>
  Predicate.isObject(part)
    ? Predicate.isObject(whole) &&
      Object.entries(part).every(([key, value]) => contains(Reflect.get(whole, key), value))
    : whole === part

/** Anything shorter could be ordinary text, so it is only replaced as a message's own `id`. */
const UNMISTAKABLE = 8

/** Learns which live id stands for which recorded one, and rewrites later output to suit. */
const makeAliases = () => {
  const calls = new Map<unknown, unknown>()
  const names = new Map<string, string>()
  const learn = (recorded: unknown, live: unknown, key: string): void => {
    if (Predicate.isRecord(recorded))
      for (const [name, value] of Object.entries(recorded)) learn(value, field(live, name), name)
    else if (typeof recorded === "string" && typeof live === "string" && recorded.length >= UNMISTAKABLE)
      if (/id$|session|resume/i.test(key)) names.set(recorded, live)
  }
  const rename = (value: unknown): unknown => {
    if (typeof value === "string") return names.get(value) ?? value
    if (Array.isArray(value)) return value.map(rename)
    return Predicate.isRecord(value) ? Record.map(value, rename) : value
  }
  return {
    fromArguments: (recorded: unknown, live: ReadonlyArray<string>) => {
      const argv = Array.isArray(recorded) ? recorded : []
      for (const [at, flag] of live.entries())
        if (flag.startsWith("-") && argv.includes(flag)) learn(argv[argv.indexOf(flag) + 1], live[at + 1], flag)
    },
    fromMessage: (recorded: unknown, live: unknown) => {
      learn(recorded, live, "")
      const isCall = field(recorded, "method") ?? field(recorded, "type")
      if (isCall && field(recorded, "id") !== undefined) calls.set(field(recorded, "id"), field(live, "id"))
    },
    apply: (data: unknown) => {
      const renamed = rename(data)
      const id = field(data, "method") === undefined ? calls.get(field(data, "id")) : undefined
      return id !== undefined && Predicate.isRecord(renamed) ? { ...renamed, id } : renamed
    },
  }
}

type Script = Array<Recording[number]>

const play = Effect.fnUntraced(function* (script: Script, launch: Launch, sent: Array<unknown>, faults: Array<string>) {
  const stdout = yield* Mailbox.make<string>()
  const exit = yield* Deferred.make<ProcessExit>()
  const aliases = makeAliases()
  let stderr = ""
  let running = true

  const end = (code: number | null, signal: string | null = null) => {
    running = false
    stdout.unsafeDone(Exit.void)
    Deferred.unsafeDone(exit, Exit.succeed({ code, signal, stderr }))
  }
  const advance = () => {
    for (let line = script[0]; line && line.dir !== "in" && line.dir !== "stall"; line = script[0]) {
      script.shift()
      if (line.dir === "exit") end(line.data.code, line.data.signal)
      else if (line.dir === "spawn") aliases.fromArguments(line.data, launch.args)
      else if (line.dir === "err") stderr += `${asText(line.data)}\n`
      else stdout.unsafeOffer(asText(aliases.apply(line.data)))
    }
  }
  const receive = (message: unknown) => {
    sent.push(message)
    if (!running) return
    const [line] = script
    if (line?.dir === "in" && kindOf(line.data) === kindOf(message) && contains(message, line.expect ?? {})) {
      aliases.fromMessage(line.data, message)
      script.shift()
      return advance()
    }
    stderr = `The recording has ${line ? asText(line) : "ended"}, but the engine sent ${asText(message)}`
    // Tidying up after the last line is no fault. A turn that needed an answer still fails, with these words.
    if (line) faults.push(stderr)
    end(1)
  }

  advance()
  yield* Effect.addFinalizer(() => Effect.sync(() => end(null, "SIGTERM")))
  return {
    lines: Mailbox.toStream(stdout),
    send: (message) => Effect.sync(() => receive(JSON.parse(JSON.stringify(message)))),
    closeInput: Effect.sync(() => (script[0]?.dir === "stall" ? undefined : end(0))),
    running: Effect.sync(() => running),
    exit: Deferred.await(exit),
  } satisfies Child
})

/**
 * A host whose processes play a recording in memory, each `spawn` taking the next. A message that the recording does
 * not expect ends that process, and fails the scope when it closes.
 */
export const replay = Effect.fnUntraced(function* (
  recording: Recording,
  machine: Partial<Omit<Host, "spawn">> = {},
): Effect.fn.Return<Replay, never, Scope.Scope> {
  const scripts: Array<Script> = []
  for (const line of recording) {
    if (line.dir === "spawn" || scripts.length === 0) scripts.push([])
    scripts.at(-1)?.push(line)
  }
  const launches: Array<Launch> = []
  const sent: Array<unknown> = []
  const faults: Array<string> = []
  yield* Effect.addFinalizer(() => Effect.sync(() => assert.ok(faults.length === 0, faults.join("\n"))))

  const spawn: Host["spawn"] = (launch) =>
    Effect.suspend(() => {
      const script = scripts[launches.push(launch) - 1]
      if (script) return play(script, launch, sent, faults)
      const message = `The recording has no process for ${[launch.command, ...launch.args].join(" ")}`
      return new EngineError({ kind: "other", message })
    })
  return {
    host: { env: {}, home: "/nonexistent", guarded: [], ...machine, spawn },
    launches,
    sent,
    awaited: () => scripts.flat().flatMap((line) => (line.dir === "in" ? [kindOf(line.data)] : [])),
  }
})
