import { expect, it } from "@effect/vitest"
import { engineEnvironment } from "../src/index.ts"

const all = (...names: ReadonlyArray<string>) => Object.fromEntries(names.map((name) => [name, "x"]))

it("only listed variables pass", () => {
  expect(
    engineEnvironment({ ...all("PATH", "LC_ALL", "DATABASE_URL", "AWS_SECRET_ACCESS_KEY"), HOME: undefined }),
  ).toEqual({
    ...all("PATH", "LC_ALL"),
    UNTETHER_SESSION: "1",
  })
})

it("the engine and the user can each add to the list", () => {
  const given = all("PI_DIR", "CLOUD", "MINE", "MY_OTHER")
  const own = { prefixes: ["PI_"], keeps: (name: string) => name === "CLOUD" }
  expect(engineEnvironment(given, own, { names: ["MINE"], prefixes: ["MY_"] })).toMatchObject(given)
})

it("the bridge's settings and an enclosing agent's marks never pass, even when allowed", () => {
  const names = ["UNTETHER__TRANSPORTS__TELEGRAM__BOT_TOKEN", "takopi__x", "CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT"]
  expect(engineEnvironment(all(...names), {}, { names })).toEqual({ UNTETHER_SESSION: "1" })
})
