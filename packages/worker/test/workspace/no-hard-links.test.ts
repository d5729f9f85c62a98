import { chmodSync } from "node:fs"
import { expect, it } from "@effect/vitest"
import { Effect, Stream } from "effect"
import { vi } from "vitest"
import { claim } from "../../src/workspace/files/save.ts"
import { scenario, turnIn, undoAll } from "./project.ts"

// As exFAT answers.
vi.mock("node:fs/promises", async (original) => ({
  ...(await original<typeof import("node:fs/promises")>()),
  link: () => Promise.reject(Object.assign(new Error("EPERM: operation not permitted, link"), { code: "EPERM" })),
}))

it.effect(
  "without hard links, uploads that race get names of their own and overwrite nothing",
  scenario(function* ({ workspace, project }) {
    project.write({ "a.txt": "mine" })
    const upload = { root: project.root, denyGlobs: [], mostBytes: 100, path: "a.txt" }
    const save = (content: string) => workspace.save(upload, Stream.encodeText(Stream.make(content)))
    const saved = yield* Effect.forEach(["1", "2"], save, { concurrency: 2 })
    expect(project.contents()).toEqual({
      "a.txt": "mine",
      ...Object.fromEntries(saved.map(({ path }, index) => [path, `${index + 1}`])),
    })
    expect(saved.map(({ path }) => path).sort()).toEqual(["a_1.txt", "a_2.txt"])
  }),
)

it.effect(
  "without hard links, an undo brings a deleted file back with its mode",
  scenario(function* ({ workspace, project }) {
    project.init()
    project.commit({ "bin/run": "go" })
    chmodSync(project.at("bin/run"), 0o755)
    yield* undoAll(workspace, yield* turnIn(workspace, project, () => project.remove("bin")))
    expect(project.contents()).toEqual({ "bin/run": "* go" })
  }),
)

it.effect(
  "without hard links, a link is not written through, and a failure leaves no empty file",
  scenario(function* ({ project }) {
    project.write({ draft: "new" })
    project.link("taken", "nowhere")
    expect(yield* Effect.promise(() => claim(project.at("draft"), project.at("taken")))).toBe(false)
    yield* Effect.promise(() => expect(claim(project.at("gone"), project.at("free"))).rejects.toThrow("ENOENT"))
    expect(project.contents()).toEqual({ draft: "new", taken: "-> nowhere" })
  }),
)
