import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { scratchFolder } from "@untether/testkit/test-bridge"
import Sqlite from "better-sqlite3"
import { Effect, FastCheck, Layer, Schema, TestClock } from "effect"
import { Database, layerDatabase } from "../../src/store/database.ts"
import { History, type PastRun } from "../../src/store/history.ts"
import { MIGRATIONS } from "../../src/store/migrations.ts"
import { Moves } from "../../src/store/moves.ts"
import { prune } from "../../src/store/prune.ts"
import { indexHistory, searchHistory } from "../../src/store/search.ts"
import { findPhrases, phrasesOf } from "../../src/store/search-words.ts"

const DAY = 86_400_000

const withStore = <A, E>(use: Effect.Effect<A, E, Database | History | Moves>, seed?: (old: Sqlite.Database) => void) =>
  Effect.flatMap(scratchFolder, (folder) => {
    const file = join(folder, "untether.db")
    const old = new Sqlite(file)
    seed?.(old)
    old.close()
    return Effect.provide(use, Layer.provideMerge(Layer.merge(History.Default, Moves.Default), layerDatabase(file)))
  })

const add = (id: string, prompt: string, rest: Partial<PastRun> = {}) =>
  Effect.flatMap(History, (history) =>
    history.add({
      ...{ id, prompt, at: { chat: "1" }, engine: "pi", directory: "/app", sessionId: id, answer: "" },
      ...{ outcome: "done", steps: 0, actions: [], startedAt: 0, endedAt: 0, ...rest },
    }),
  )

const search = (query: string, chat = "1") => Effect.zipRight(indexHistory(), searchHistory(chat, phrasesOf(query), 50))

const TEXTS = {
  code: "call foo.bar() in src/cart/total_price.ts with --dry-run",
  syntax: 'NEAR the "edge" AND not far',
  accents: "Le Café de la Straße, Łódź, ЁЛКА",
  chinese: "请修复购物车的rounding问题。",
  japanese: "サーバーのログを確認",
  korean: "장바구니를 고쳐줘",
  thai: "แก้ไขตะกร้าสินค้า",
  hindi: "टोकरी ठीक करो",
}
const FINDS: Record<keyof typeof TEXTS, ReadonlyArray<string>> = {
  code: ["foo.bar()", "src/cart/tot", "-dry-run", "price*", '"foo', "foo:bar", "^call"],
  syntax: ["NEAR", "NEAR(the edge)", "“edge”", "AND NOT", "far - *"],
  accents: ["cafe", "CAFE\u0301", "strasse", "lodz", "елка", "ｃａｆｅ"],
  chinese: ["购物", "车", "round", "问题 修复"],
  japanese: ["ログ", "ｻｰﾊﾞｰ"],
  korean: ["장바구니", "바구니".normalize("NFD")],
  thai: ["ตะกร้า"],
  hindi: ["टोकरी"],
}

it.scoped("what is typed is only words, found by their start in any case, accent or script", () =>
  Effect.gen(function* () {
    for (const [id, text] of Object.entries(TEXTS)) yield* add(id, text)
    for (const [id, text] of Object.entries(TEXTS))
      for (const query of FINDS[id as keyof typeof TEXTS]) {
        expect([query, yield* search(query)]).toEqual([query, [id]])
        const phrases = phrasesOf(query)
        expect(new Set(findPhrases(text, phrases).map(({ phrase }) => phrase)).size).toBe(phrases.length)
      }
    for (const query of ["bar.foo", "物购", "c", "call OR edge", "*", ""]) expect(yield* search(query)).toEqual([])
  }).pipe(withStore),
)

it.scoped("any text is found by itself, and no query is an error", () =>
  Effect.gen(function* () {
    const texts = [FastCheck.string(), FastCheck.string({ unit: "binary" }), FastCheck.string({ unit: "grapheme" })]
    for (const [index, text] of FastCheck.sample(FastCheck.oneof(...texts), { seed: 1, numRuns: 150 }).entries()) {
      yield* add(`${index}`, text, { at: { chat: `${index}` } })
      expect([text, yield* search(text, `${index}`)]).toEqual([text, phrasesOf(text).length > 0 ? [`${index}`] : []])
    }
  }).pipe(withStore),
)

it.scoped("a session is found once, by its latest match, and only from its own chat", () =>
  Effect.gen(function* () {
    yield* add("a1", "walrus tusks", { sessionId: "a" })
    yield* add("b1", "heron", { sessionId: "b", answer: "and a walrus" })
    yield* add("a2", "walrus whiskers", { sessionId: "a" })
    yield* add("a3", "walrus secret", { sessionId: "a", at: { chat: "-5" } })
    yield* add("none", "walrus", { sessionId: undefined })
    expect(yield* search("walrus")).toEqual(["a2", "b1"])
    expect(yield* search("walrus tusks")).toEqual(["a1"])
    expect(yield* search("tusks whiskers")).toEqual(["a2"])
    expect(yield* search("tusks secret")).toEqual([])

    yield* (yield* Moves).move("-5", "-1005")
    expect([yield* search("walrus", "-5"), yield* search("walrus", "-1005")]).toEqual([[], ["a3"]])
    const ends = yield* (yield* History).endsOfSession({ engine: "pi" }, "a", "1")
    expect([ends?.first.id, ends?.last.id]).toEqual(["a1", "a2"])
  }).pipe(withStore),
)

it.scoped("words in different runs find the newest sessions that have them all, in whatever order they are typed", () =>
  Effect.gen(function* () {
    const runs = ["a common", "b common", "c rare", "a rare", "b rare", "d common", "c common", "a other", "e rare"]
    for (const run of runs) yield* add(run, run.slice(2), { sessionId: run[0] })
    yield* add("d common again", "common", { sessionId: "d" })
    for (const query of ["common rare", "rare common"])
      expect(yield* search(query)).toEqual(["c common", "b rare", "a rare"])
    expect(yield* searchHistory("1", phrasesOf("common rare"), 2)).toEqual(["c common", "b rare"])
    expect(yield* search("common other rare")).toEqual(["a other"])
    expect(yield* search("common absent rare")).toEqual([])
  }).pipe(withStore),
)

it.scoped("the index forgets what is pruned or replaced, whether or not it was indexed", () =>
  Effect.gen(function* () {
    const { sql, rows } = yield* Database
    yield* add("replaced", "walrus", { endedAt: 50 * DAY })
    yield* add("indexed", "walrus")
    yield* indexHistory()
    yield* add("replaced", "heron", { endedAt: 50 * DAY })
    yield* add("waiting", "walrus")
    yield* TestClock.setTime(91 * DAY)
    yield* prune
    yield* add("next", "otter")
    expect([yield* search("heron"), yield* search("otter")]).toEqual([["replaced"], ["next"]])
    expect(yield* rows(Schema.Unknown, sql`SELECT rowid FROM history_search ('walrus')`)).toEqual([])
  }).pipe(withStore),
)

it.scoped.each([1, 2])("the history of format %i is indexed, newest first", (format) =>
  withStore(
    Effect.gen(function* () {
      expect(yield* indexHistory(1)).toBe(102)
      expect(yield* searchHistory("1", phrasesOf("npm"), 50)).toEqual([])
      expect(yield* search("npm first answer")).toEqual(["sa5TBVLn7-if"])
      expect(yield* search("look again")).toEqual(["copy-300"])
    }),
    (old) => {
      old.pragma("foreign_keys = OFF")
      old.exec(readFileSync(new URL("format-1.sql", import.meta.url), "utf8"))
      old.exec(`INSERT INTO history SELECT seq + value, 'copy-' || value, chat, topic, session, ended_at, run
        FROM history, json_each('${JSON.stringify(Array.from({ length: 300 }, (_, index) => index + 1))}') WHERE seq = 2`)
      old.exec([...MIGRATIONS.slice(1, format).flat(), `PRAGMA user_version = ${format}`].join(";"))
    },
  ),
)
