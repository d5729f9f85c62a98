import { execFileSync } from "node:child_process"
import { randomBytes } from "node:crypto"
import { inflateRawSync } from "node:zlib"
import { expect, it } from "@effect/vitest"
import { Effect, Stream } from "effect"
import { type Bench, scenario } from "./project.ts"

const fence = ({ project }: Bench) => ({
  root: project.root,
  denyGlobs: [".env", "**/*.pem", "real/hidden"],
  mostBytes: 5000,
})
const text = (...parts: Array<string>) => Stream.encodeText(Stream.fromIterable(parts))
const fetch = (bench: Bench, path: string, mostBytes = 5000) =>
  Effect.map(Stream.runCollect(bench.workspace.download({ ...fence(bench), path, mostBytes })), (chunks) =>
    Buffer.concat([...chunks]),
  )

/** Reads an archive by its central directory. */
const unzip = (zip: Buffer) => {
  const files: Record<string, string> = {}
  for (let at = zip.readUInt32LE(zip.length - 6); zip.readUInt32LE(at) === 0x02014b50; ) {
    const [nameEnd, local] = [at + 46 + zip.readUInt16LE(at + 28), zip.readUInt32LE(at + 42)]
    const data = zip.subarray(local + 30 + zip.readUInt16LE(local + 26) + zip.readUInt16LE(local + 28))
    files[zip.toString("utf8", at + 46, nameEnd)] = inflateRawSync(data).toString()
    at = nameEnd + zip.readUInt16LE(at + 30) + zip.readUInt16LE(at + 32)
  }
  return files
}

it.effect(
  "uploads that race get names of their own, and only force overwrites",
  scenario(function* (bench) {
    const save = (content: string, force = false) =>
      bench.workspace.save({ ...fence(bench), path: "in/a.txt", force }, text(content, "!"))
    const saved = yield* Effect.forEach(["1", "2", "3"], (content) => save(content), { concurrency: 3 })
    expect(saved.map(({ path }) => path).sort()).toEqual(["in/a.txt", "in/a_1.txt", "in/a_2.txt"])
    expect(Object.values(bench.project.contents()).sort()).toEqual(["1!", "2!", "3!"])
    expect(yield* save("new", true)).toEqual({ path: "in/a.txt", name: "a.txt", kind: "file", size: 4 })
    expect(bench.project.contents()["in/a.txt"]).toBe("new!")
  }),
)

it.effect(
  "a sender's file name cannot choose the directory",
  scenario(function* (bench) {
    const saved = yield* Effect.forEach(["../../x", "a\\b", "", "..", "a\nb"], (name) =>
      bench.workspace.save({ ...fence(bench), path: "in", name }, text("1")),
    )
    expect(saved.map(({ path }) => path)).toEqual(["in/x", "in/b", "in/upload.bin", "in/upload_1.bin", "in/a_b"])
    expect((yield* Effect.flip(bench.workspace.save({ ...fence(bench), path: "in" }, text("1")))).message).toContain(
      "is a directory",
    )
  }),
)

it.effect(
  "an upload that is too large or breaks off leaves the old file and nothing else",
  scenario(function* (bench) {
    bench.project.write({ a: "old" })
    const upload = { ...fence(bench), path: "a", force: true }
    expect((yield* Effect.flip(bench.workspace.save(upload, Stream.forever(text("x".repeat(999)))))).reason).toBe(
      "too-large",
    )
    expect(yield* Effect.flip(bench.workspace.save(upload, Stream.concat(text("x"), Stream.fail("lost"))))).toBe("lost")
    expect(bench.project.contents()).toEqual({ a: "old" })
  }),
)

it.effect(
  "sends a file whole, or says why not",
  scenario(function* (bench) {
    const big = randomBytes(600_000)
    bench.project.write({ big, "key.pem": "x" })
    bench.project.link("alias", "key.pem")
    execFileSync("mkfifo", [bench.project.at("pipe")])
    expect((yield* fetch(bench, "big", big.length)).equals(big)).toBe(true)
    const why = (path: string) => Effect.map(Effect.flip(fetch(bench, path)), ({ message }) => message)
    expect(yield* why("big")).toContain("over the limit")
    expect(yield* why("alias")).toContain("`**/*.pem`")
    expect(yield* why("pipe")).toContain("not an ordinary file")
    expect(yield* why("none")).toContain("does not exist")
  }),
)

it.effect(
  "zips a directory without links or denied files, within the limit",
  scenario(function* (bench) {
    const { project, workspace } = bench
    project.write({
      "real/a": "1",
      "real/sub/é": "2",
      "real/empty": "",
      "real/.env": "x",
      "real/hidden": "x",
      "real/.git/a": "x",
      "real/..\\b": "x",
    })
    project.write({ "noise/a": randomBytes(20_000), "noise/b": "", "vast/a": "x".repeat(200_000), "bare/.env": "x" })
    project.link("real/link", "a")
    project.link("other", "real")
    expect(unzip(yield* fetch(bench, "other"))).toEqual({ "other/a": "1", "other/empty": "", "other/sub/é": "2" })
    expect((yield* workspace.describeDownload({ ...fence(bench), path: "real/" })).name).toBe("real.zip")
    const reasons = yield* Effect.forEach(["noise", "vast", "bare"], (path) => Effect.flip(fetch(bench, path)))
    expect(reasons.map(({ reason }) => reason)).toEqual(["too-large", "too-large", "missing"])
  }),
)

it.effect(
  "browses a page at a time, hiding clutter and what is denied",
  scenario(function* (bench) {
    const { project, workspace, outside } = bench
    project.write(Object.fromEntries(Array.from({ length: 21 }, (_, n) => [`f${n}`, "1"])))
    project.write({ "z/a": "", ".env.example": "", ".dot": "", "node_modules/a": "", "key.pem": "" })
    project.link("out", outside.root)
    project.link("y", "z")
    const page = (offset: number) => workspace.browse({ ...fence(bench), path: "", offset })
    const names = (view: Effect.Effect.Success<ReturnType<typeof page>>) =>
      view._tag === "Listing" ? view.entries.map(({ name }) => name) : []
    expect(names(yield* page(0)).slice(0, 4)).toEqual(["y", "z", ".env.example", "f0"])
    expect(names(yield* page(20))).toEqual(["f17", "f18", "f19", "f20"])
    expect(yield* page(0)).toMatchObject({ total: 24 })
  }),
)

it.effect(
  "previews the start of a text file only",
  scenario(function* (bench) {
    bench.project.write({ short: "hi\n", tall: "x\n".repeat(30), wide: "x".repeat(3000), binary: "\0", empty: "" })
    const view = (path: string) => bench.workspace.browse({ ...fence(bench), path })
    expect(yield* view("short")).toMatchObject({ text: "hi", truncated: false })
    expect(yield* view("empty")).toMatchObject({ text: "", truncated: false })
    expect(yield* view("tall")).toMatchObject({ text: "x\n".repeat(25).trim(), truncated: true })
    expect(yield* view("wide")).toMatchObject({ text: `${"x".repeat(1999)}…`, truncated: true })
    expect(yield* view("binary")).not.toHaveProperty("text")
  }),
)

const outbox = (bench: Bench) => ({
  ...fence(bench),
  folder: "out",
  since: 0,
  mostFiles: 2,
  directories: "off" as const,
})

it.effect(
  "collects the outbox in name order and says what it skipped",
  scenario(function* (bench) {
    const { project, workspace, outside } = bench
    expect(yield* workspace.collectOutbox(outbox(bench))).toEqual({ send: [], skipped: [] })
    project.write({
      "out/a": "1",
      "out/b": "2",
      "out/c": "3",
      "out/.env": "x",
      "out/big": "x".repeat(5001),
      "out/dir/a": "new",
      "out/.skipped/dir/a": "old",
    })
    project.link("out/escape", outside.root)
    expect(yield* workspace.collectOutbox({ ...outbox(bench), since: Date.now() + 60_000 })).toEqual({
      send: [],
      skipped: [],
    })
    const { send, skipped } = yield* workspace.collectOutbox(outbox(bench))
    expect(send.map(({ name }) => name)).toEqual(["a", "b"])
    expect(skipped.map(({ message }) => message)).toEqual(
      ["denied", "over the limit", "past the limit", "out/.skipped/dir_1", "outside"].map((words) =>
        expect.stringContaining(words),
      ),
    )
    project.write({ "out/b": "rewritten" })
    yield* workspace.clearOutbox({ ...outbox(bench), delivered: send })
    expect(["a", "b", "c", ".skipped/dir_1/a"].map((name) => project.has(`out/${name}`))).toEqual([
      false,
      true,
      true,
      true,
    ])
  }),
)

it.effect(
  "clearing removes only what was delivered, then the empty outbox",
  scenario(function* (bench) {
    const { project, workspace } = bench
    const deliver = Effect.flatMap(workspace.collectOutbox({ ...outbox(bench), directories: "zip" }), ({ send }) =>
      Effect.as(
        workspace.clearOutbox({ ...outbox(bench), delivered: send }),
        send.map(({ name }) => name),
      ),
    )
    project.write({ "out/site/deep/a": "1", "out/site/.env": "x", report: "mine" })
    project.link("out/link", "../report")
    expect(yield* deliver).toEqual(["link", "site.zip"])
    expect(project.contents()).toEqual({ "out/site/.env": "x", report: "mine" })
    expect(yield* deliver).toEqual([])
    project.remove("out/site")
    yield* deliver
    expect(project.has("out")).toBe(false)
    project.link("out", ".")
    expect((yield* Effect.flip(deliver)).message).toContain("not a link")
  }),
)

it.effect(
  "hides the outbox from git once, and has nothing to do outside a repository",
  scenario(function* (bench) {
    const { project, workspace } = bench
    project.write({ "out/a.png": "1", "src/out/a": "1" })
    yield* workspace.hideOutbox(outbox(bench))
    project.init()
    yield* Effect.repeatN(workspace.hideOutbox(outbox(bench)), 1)
    expect(project.git("status", "--short", "-uall")).toBe("?? src/out/a")
    expect(project.contents(".git/info")[".git/info/exclude"]?.match(/^\/out\/$/gm)).toHaveLength(1)
  }),
)
