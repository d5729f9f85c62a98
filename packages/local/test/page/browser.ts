import { spawnSync } from "node:child_process"
import { expect } from "@effect/vitest"
import { type Browser, type BrowserContext, chromium, firefox, type Locator } from "playwright-core"
import { onTestFinished } from "vitest"

const PATIENCE = { timeout: 60_000, interval: 30 }

export const inFirefox = process.env.FIREFOX !== undefined
const executablePath =
  process.env.FIREFOX ?? spawnSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).stdout.trim()
export const hasBrowser = executablePath !== ""

/** Firefox gets a window, since without one its clipboard holds no pictures. */
export const launch = () =>
  inFirefox
    ? firefox.launch({ executablePath, channel: "moz-firefox", headless: false })
    : chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] })

export interface Screen {
  readonly browser: () => Browser
  readonly width: number
}

export const eventually = <A>(read: () => A) => expect.poll(read, PATIENCE)

/** Whether its middle is on the screen with nothing over it. */
export const inView = (locator: Locator) =>
  locator.evaluate((element) => {
    const { x, y, width, height } = element.getClientRects()[0] ?? new DOMRect()
    return element.contains(document.elementFromPoint(x + width / 2, y + height / 2))
  })

/** Clicks a button as soon as it will take a click. */
export const tap = async (button: Locator) => {
  const heard = await button.evaluateHandle((element) => {
    const flag = { taken: false }
    element.addEventListener("click", () => Object.assign(flag, { taken: true }))
    return flag
  })
  do {
    await button.page().waitForTimeout(260)
    await button.click()
  } while (!(await heard.jsonValue()).taken)
}

const openTab = async (context: BrowserContext, url: string, errors: Array<string>) => {
  const page = await context.newPage()
  page.setDefaultTimeout(PATIENCE.timeout)
  page.on("pageerror", ({ message }) => errors.push(message))
  page.on("console", (line) => /Content.Security.Policy/.test(line.text()) && errors.push(line.text()))
  await page.goto(url)
  const log = page.getByRole("log")
  const box = page.getByRole("textbox", { name: "Message" })
  const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true })
  const text = (words: string | RegExp) => log.getByText(words).last()
  /** In Firefox, Playwright's `fill` presses each key, Enter too. */
  const write = (words: string) =>
    box.evaluate((element: HTMLTextAreaElement, value) => {
      element.focus()
      element.value = value
      element.dispatchEvent(new InputEvent("input"))
    }, words)

  return {
    ...{ page, log, box, button, text, write },
    sees: (words: string | RegExp) => text(words).waitFor(),
    toast: (words: string) => page.getByRole("status").getByText(words).waitFor(),
    message: (words: string) => log.getByRole("article").filter({ hasText: words }).last(),
    say: async (words: string) => {
      await write(words)
      await box.press("Enter")
    },
    scrollUp: async () => {
      await page.locator(".scroller").evaluate((element) => element.scrollTo({ top: -element.scrollHeight }))
      await button("Go to the newest message").waitFor()
    },
    /** The list of topics, which a phone has to open. */
    topicList: async () => {
      await box.waitFor()
      const list = page.getByRole("navigation")
      if (!(await list.isVisible())) await button("Topics").click()
      return list
    },
    /** A click that was made at `time`, however late a busy machine delivers it. */
    clickAt: async (locator: Locator, time: number) => {
      const { x = 0, y = 0, width = 0, height = 0 } = (await locator.boundingBox()) ?? {}
      const place = { x: x + width / 2, y: y + height / 2 }
      if (inFirefox) return page.mouse.click(place.x, place.y)
      const input = await context.newCDPSession(page)
      for (const type of ["mousePressed", "mouseReleased"] as const)
        await input.send("Input.dispatchMouseEvent", {
          type,
          ...place,
          button: "left",
          clickCount: 1,
          timestamp: time / 1000,
        })
    },
  }
}

/** Opens a link in a browser profile of its own. The test fails if the page throws, or breaks its own policy. */
export const visit = async ({ browser, width }: Screen, url: string) => {
  const context = await browser().newContext({ viewport: { width, height: 720 } })
  const errors: Array<string> = []
  onTestFinished(async () => {
    await context.close()
    expect(errors).toEqual([])
  }, PATIENCE.timeout)
  return { ...(await openTab(context, url, errors)), newTab: (other: string) => openTab(context, other, errors) }
}
