import { expect, it } from "@effect/vitest"
import { readWhen } from "../src/schedule/when.ts"

/** Sunday 3 January, 3 pm in Melbourne. */
const NOW = Date.parse("2027-01-03T04:00Z")
const ZONE = "Australia/Melbourne"

const read = (text: string, now = NOW) =>
  readWhen(text, now, ZONE).map(({ at, prompt }) => {
    const wallClock = new Date(at).toLocaleString("sv", { timeZone: ZONE })
    return `${wallClock.slice(5, 16)} ${prompt}`
  })

it.each([
  ["1h30m go", "01-03 16:30 go"],
  ["1h 30m go", "01-03 16:30 go"],
  ["1h30 go", "01-03 16:30 go"],
  ["1 hr 30, go", "01-03 16:30 go"],
  ["in 2h05 go", "01-03 17:05 go"],
  ["8 hours and a half go", "01-03 23:30 go"],
  ["an hour and a half, go", "01-03 16:30 go"],
  ["2 and a half hours go", "01-03 17:30 go"],
  ["1.25 hours go", "01-03 16:15 go"],
  ["9.30 go", "01-04 09:30 go"],
  ["9.30 pm go", "01-03 21:30 go"],
  ["tomorrow 17.45 go", "01-04 17:45 go"],
  ["1.5H go", "01-03 16:30 go"],
  ["in 1 hour and 30 minutes go", "01-03 16:30 go"],
  ["5 min go\non", "01-03 15:05 go\non"],
  ["half an hour, go", "01-03 15:30 go"],
  ["2 days from now go", "01-05 15:00 go"],
  ["9:30 go", "01-04 09:30 go"],
  ["21:30 - go", "01-03 21:30 go"],
  ["9:30 pm go", "01-03 21:30 go"],
  ["9 p.m. go", "01-03 21:00 go"],
  ["noon go", "01-04 12:00 go"],
  ["tomorrow 9am go", "01-04 09:00 go"],
  ["tomorrow at 9 go", "01-04 09:00 go"],
  ["tomorrow morning go", "01-04 06:00 go"],
  ["5pm tomorrow go", "01-04 17:00 go"],
  ["friday 5pm go", "01-08 17:00 go"],
  ["5pm on friday go", "01-08 17:00 go"],
  ["5pm friday: go", "01-08 17:00 go"],
  ["5pm friday /codex go", "01-08 17:00 /codex go"],
  ["5 jan 9am go", "01-05 09:00 go"],
  ["2027-01-05 09:00 go", "01-05 09:00 go"],
  ["9am UTC go", "01-03 20:00 go"],
])("%j is understood", (text, reading) => expect(read(text)).toEqual([reading]))

it.each([
  ["5m", "3 tests fail"],
  ["10m", "5 minutes of load"],
  ["1h", "30 minutes is too slow"],
  ["1h", "2h is the timeout"],
  ["1h", "a second look"],
  ["2h", "tomorrow is the release"],
  ["5 min", "monday's notes"],
  ["9:30", "a quick check"],
  ["9:30", "404 errors"],
  ["9am", "cat the log"],
  ["9am", "today's agenda"],
  ["9am", "morning report"],
  ["9am,", "friday notes"],
  ["tomorrow 9am", "friday notes"],
])("after %j, the prompt %j is whole", (when, prompt) =>
  expect(readWhen(`${when} ${prompt}`, NOW, ZONE)).toMatchObject([{ prompt }]),
)

it.each([
  ["1h 30 min go", ["01-03 16:30 go", "01-03 16:00 30 min go"]],
  ["1 hour 30 go", ["01-03 16:30 go", "01-03 16:00 30 go"]],
  ["1h and a half day off", ["01-03 16:30 day off", "01-03 16:00 and a half day off"]],
  ["9am GET /x", ["01-03 16:00 /x", "01-04 09:00 GET /x"]],
  ["5pm friday notes", ["01-08 17:00 notes", "01-03 17:00 friday notes"]],
  ["5pm tomorrow is the release", ["01-04 17:00 is the release", "01-03 17:00 tomorrow is the release"]],
])("%j has two readings", (text, readings) => expect(read(text)).toEqual(readings))

it.each(["", "soon go", "5 go", "tomorrow 3 tests fail", "may I ask", "go at 9am"])("%j names no time", (text) =>
  expect(read(text)).toEqual([]),
)

it("keeps to the clock across a change of daylight saving", () =>
  expect(read("tomorrow 9am go", Date.parse("2027-04-03T01:00Z"))).toEqual(["04-04 09:00 go"]))
