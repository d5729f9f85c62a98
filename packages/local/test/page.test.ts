// One file, so that the suites share one browser.
import { afterAll, beforeAll, describe } from "@effect/vitest"
import { hasBrowser, launch, type Screen } from "./page/browser.ts"
import { composing } from "./page/composing.ts"
import { lasting } from "./page/lasting.ts"
import { reading } from "./page/reading.ts"
import { requests } from "./page/requests.ts"
import { topics } from "./page/topics.ts"

describe.skipIf(!hasBrowser)("the page", { timeout: 120_000 }, () => {
  let browser: Awaited<ReturnType<typeof launch>>
  beforeAll(async () => {
    browser = await launch()
  }, 120_000)
  afterAll(() => browser.close(), 60_000)

  describe.each([1280, 390])("at %i px", (width) => {
    const screen: Screen = { browser: () => browser, width }
    for (const suite of [lasting, requests, reading, composing, topics]) describe(suite.name, () => suite(screen))
  })
})
