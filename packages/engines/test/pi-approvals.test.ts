import { join } from "node:path"
import { describe, expect, it } from "@effect/vitest"
import { Effect } from "effect"
import { approvalOf } from "../src/pi/tools.ts"
import { put, scratch } from "./support.ts"

const place = { cwd: "/project", home: "/home/me" }

describe("Pi's calls", () => {
  it.effect.each([
    { path: "~/a", paths: ["/home/me/a"] },
    { path: "/a/link/../b", paths: ["/a/b"] },
    { path: "file:///a/%2eb", paths: ["/a/.b"] },
    { path: "@~/a", paths: ["/project/@~/a", "/home/me/a"] },
    { path: "file://elsewhere/a", paths: undefined },
  ])("name what Pi takes $path to mean", ({ path, paths }) =>
    Effect.map(approvalOf({ tool: "write", input: { path } }, place), (approval) =>
      expect(approval.paths).toEqual(paths),
    ),
  )

  it.scopedLive.each([
    ["it's", "it\u2019s"],
    ["at 1 PM.png", "at 1\u202fPM.png"],
    ["l'\u00e9t\u00e9\u00a0a", "l\u2019e\u0301te\u0301 a"],
  ] as const)("name the file that Pi falls back to: %s", ([path, name]) =>
    Effect.gen(function* () {
      const cwd = yield* scratch
      put(join(cwd, name), "")
      expect((yield* approvalOf({ tool: "read", input: { path } }, { ...place, cwd })).paths).toContain(join(cwd, name))
    }),
  )

  it.effect.each([
    { call: { tool: "grep", input: {} }, expected: { paths: ["/project"], search: true } },
    { call: { tool: "find", input: { path: "~" } }, expected: { paths: ["/home/me"], search: true } },
    { call: { tool: "read", input: { path: "a" }, custom: true }, expected: { access: "read" } },
    { call: { tool: "read", input: { file: "a" }, custom: true }, expected: { access: "other" } },
    { call: { tool: "bash", input: { command: "ls", cwd: "/" }, custom: true }, expected: { access: "other" } },
  ])("are described in full: $call", ({ call, expected }) =>
    Effect.map(approvalOf(call, place), (approval) => expect(approval).toMatchObject(expected)),
  )
})
