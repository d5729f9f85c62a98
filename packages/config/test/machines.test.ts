import { expect, it } from "@effect/vitest"
import { BOT, load, refusal } from "./support.ts"

it.each([
  ['[machines.far]\nssh = "-oProxyCommand=x"', "`machines.far.ssh` must be a host"],
  ['[machines.far]\nssh = "me@-oProxyCommand=x"', "`machines.far.ssh` must be a host"],
  ['[machines.far]\nssh = "$(id)"', "`machines.far.ssh` must be a host"],
  ['[machines.far]\nssh = "far -p 22"', "`machines.far.ssh` must be a host"],
  ['[machines.far]\nssh = "me@far:2222"', "as in `ssh://host:22`"],
  ['[machine.far]\nssh = "far"\n[projects.api]\npath = "~/api"\nmachine = "far"', "Did you mean `machines`?"],
  ['[machines.far]\nssh = "far"\nexec = ["env"]', "has both"],
  ["[machines.far]\nexec = []", "`machines.far.exec` must be a list"],
  ["[machines.far]", "`machines.far.ssh` is missing"],
  ['[machines.local]\nssh = "far"', "the bridge's own machine"],
  ['[machines."a b"]\nssh = "far"', "must be named with"],
  ['[projects.api]\npath = "~/api"\nmachine = "far"', "`projects.api.machine` names no machine"],
])("refuses %j", (table, says) => {
  expect(refusal(`${BOT}${table}`)).toContain(says)
})

it.each(["ssh://me@far:2222", "me@fe80::1", "::1"])("takes the host %s", (ssh) => {
  expect(load(`${BOT}[machines.far]\nssh = "${ssh}"`).config.machines.far).toEqual({ ssh })
})

it("does not send a machine's `port` to the webhooks' server", () => {
  expect(load(`${BOT}[machines.far]\nssh = "far"\nport = 2222`).warnings).toEqual([
    expect.stringMatching(/is ignored\.$/),
  ])
})

it('reads `machine = "local"` as no machine', () => {
  const { api } = load(`${BOT}[projects.api]\npath = "~/api"\nmachine = "local"`).config.projects
  expect(api).toEqual({ alias: "api", path: "/home/me/api", worktrees_dir: "/home/me/api/.worktrees" })
})
