import { randomBytes } from "node:crypto"
import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { Reply } from "@untether/core"
import { scriptedEngine } from "@untether/testkit/scripted-engine"
import { scratchFolder } from "@untether/testkit/test-bridge"
import { Chunk, Effect, Fiber, FastCheck as fc, Stream } from "effect"
import { makeRelayStage } from "./relay-stage.ts"
import { begin, journalOf, requestOf } from "./stage.ts"

/** Seeded sizes, and then a link that holds, so that the test ends. */
const cutsAfter = (seed: number, max: number) => {
  const sizes = fc.sample(fc.noBias(fc.integer({ min: 0, max })), { seed, numRuns: 25 })
  return () => sizes.pop() ?? Number.POSITIVE_INFINITY
}

it.scopedLive.each([1, 2])(
  "turns lose and repeat nothing over a link that is cut at random (seed %i)",
  (seed) =>
    Effect.gen(function* () {
      const scripted = scriptedEngine()
      const { machine, dialled } = yield* makeRelayStage(scripted.engine, cutsAfter(seed, 4000))
      const turnIds = ["a", "b", "c", "d", "e", "f"]
      for (const turnId of turnIds) {
        yield* begin(machine, turnId, `${turnId} [[bash: ls]] [[results]]`)
        const reading = yield* Effect.fork(journalOf(machine, turnId))
        yield* machine.Respond({ turnId, requestId: yield* requestOf(machine, turnId), reply: Reply.Approve({}) })
        const journal = yield* Fiber.join(reading)
        const numbers = journal.map(({ seq }) => seq)
        expect(numbers).toEqual([...new Set(numbers)].sort((one, other) => one - other))
        expect(journal.filter(({ event }) => event._tag !== "Action").map(({ event }) => event)).toMatchObject([
          { _tag: "Started" },
          { _tag: "Completed", answer: "results: approved" },
        ])
      }
      expect(scripted.turns.map(({ prompt }) => prompt.text[0])).toEqual(turnIds)
      expect(dialled.times).toBeGreaterThan(5)
    }),
  60_000,
)

it.scopedLive(
  "a file goes there and back whole over a link that is cut at random",
  () =>
    Effect.gen(function* () {
      const { machine, dialled } = yield* makeRelayStage(scriptedEngine().engine, cutsAfter(3, 1_200_000))
      const file = { root: yield* scratchFolder, denyGlobs: [], path: "data.bin", mostBytes: 2 ** 21 }
      const content = randomBytes(1_000_000)
      yield* machine.OpenUpload({ ...file, uploadId: "u" })
      for (let offset = 0; offset < content.length; offset += 200_000)
        yield* machine.WriteUpload({ uploadId: "u", offset, bytes: content.subarray(offset, offset + 200_000) })
      yield* machine.CommitUpload({ uploadId: "u" })
      expect(readFileSync(join(file.root, "data.bin")).equals(content)).toBe(true)
      const before = dialled.times
      const back = Buffer.concat(Chunk.toArray(yield* Stream.runCollect(machine.Download(file))))
      expect(back.equals(content)).toBe(true)
      expect(dialled.times).toBeGreaterThan(before)
    }),
  60_000,
)
