import { readdirSync } from "node:fs"
import { decodeOrSkip } from "@untether/core"
import { readRecording } from "@untether/testkit/replay"
import { Either, Predicate, Schema } from "effect"
import { expect, it } from "vitest"
import { Notification, PermissionRequest } from "../src/acp/schema.ts"
import { Event as AmpEvent } from "../src/amp/translate.ts"
import { Output } from "../src/claude/schema.ts"
import { AccountNotice, ServerRequest, ThreadNotice } from "../src/codex/schema.ts"
import { PiEvent } from "../src/pi/schema.ts"

const call = <A, I>(method: string, params: Schema.Schema<A, I>) =>
  Schema.Struct({ method: Schema.Literal(method), params })
const Acp = Schema.Union(call("session/update", Notification), call("session/request_permission", PermissionRequest))

const SCHEMAS: Record<string, Schema.Schema.AnyNoContext> = {
  claude: Output,
  codex: Schema.Union(ThreadNotice, AccountNotice, ServerRequest),
  pi: PiEvent,
  amp: AmpEvent,
  gemini: Acp,
  opencode: Acp,
}

it.each(Object.entries(SCHEMAS))("no recorded message of %s is warned about", (engine, schema) => {
  const folder = new URL(`recordings/${engine}/`, import.meta.url)
  const decoded = readdirSync(folder)
    .filter((file) => file.endsWith(".jsonl"))
    .flatMap((file) => readRecording(new URL(file, folder)))
    .flatMap((line) => (line.dir === "out" && Predicate.isRecord(line.data) ? [line.data] : []))
    .map(decodeOrSkip(schema))
  expect(decoded.some(Either.isRight)).toBe(true)
  expect(decoded.filter(Either.isLeft).flatMap(({ left }) => (left.expected ? [] : [left.reason]))).toEqual([])
})
