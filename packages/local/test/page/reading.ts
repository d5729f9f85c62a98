import { text as readAll } from "node:stream/consumers"
import { expect, it } from "@effect/vitest"
import { lines, link, pre, renderMarkdown, rich } from "@untether/chat"
import { onDisk } from "../stand-in.ts"
import { eventually, inFirefox, inView, type Screen, tap } from "./browser.ts"
import { withBridge, withStandIn } from "./worlds.ts"

export const reading = (screen: Screen) => {
  it("an answer has its links, a real table and its code whole, within the page's width", async () => {
    const { page, log, say, sees } = await withBridge(screen)
    const headings = ["Package", "Version", "Licence", "Downloads", "Last release", "Maintainers"]
    const table = [headings, headings.map(() => "--:"), ["`left-pad`", "1.3.0", "", "2,000,000", "long ago", "1"]]
    const code = Array.from({ length: 140 }, (_, line) => `const line${line} = "${"x".repeat(33)}"`).join("\n")
    const links = "Open http://localhost:3000 or [the app](http://localhost:4000/a)."
    await say(`[[say: ${links}\n\n${table.map((row) => row.join(" |")).join("\n")}\n\n\`\`\`js\n${code}\n\`\`\`\n]]`)
    await sees("done · ")
    const answer = log.getByRole("article").last()
    expect(await answer.getByRole("link").evaluateAll((all) => all.map((each) => each.getAttribute("href")))).toEqual([
      "http://localhost:3000",
      "http://localhost:4000/a",
    ])
    expect(await answer.getByRole("columnheader").allTextContents()).toEqual(headings)
    expect(await answer.getByRole("cell").allTextContents()).toEqual([
      "left-pad",
      "1.3.0",
      " ",
      "2,000,000",
      "long ago",
      "1",
    ])
    expect(await answer.locator("pre").allTextContents()).toEqual([code])
    expect(await inView(answer.getByRole("link").first())).toBe(true)
    expect(await page.locator(".scroller").evaluate((each) => each.scrollWidth - each.clientWidth)).toBe(0)
  })

  it("an earlier Diff comes into view whole, and a long line wraps clear of the signs", async () => {
    const { log, say, sees, text, button, scrollUp } = await withBridge(screen)
    const rows = ["long ".repeat(60).trim(), ...Array.from({ length: 200 }, (_, row) => `row ${row} of a longer file`)]
    await say(`[[write: a.txt | ${rows.join("\n")}]]`)
    await button("Diff").waitFor()
    await say(`[[say: ${"later\n\n".repeat(60)}]]`)
    await eventually(() => log.getByText("done · ").count()).toBe(2)
    await scrollUp()
    await tap(button("Diff").first())
    await sees("@@ line 1")
    await eventually(() => inView(text("@@ line 1"))).toBe(true)
    expect(await log.locator(".added span").allTextContents()).toEqual(rows)
    const starts = await log
      .locator(".added span")
      .first()
      .evaluate((span) => {
        const range = new Range()
        range.selectNodeContents(span)
        return [...range.getClientRects()].map(({ left }) => left)
      })
    expect(starts.at(-1)).toBeGreaterThan(starts[0] ?? Number.NaN)
  })

  it("markup from an agent stays text, wherever it is shown", async () => {
    const { page, log, send, sees, run, transport, topicList } = await withStandIn(screen)
    const markup = "<img src=x onerror=alert(1)>"
    await run(transport.createTopic("1", markup))
    const source = `# ${markup}\n\n- ${markup}\n\n| ${markup} |\n|-|\n\n![x](javascript:alert(1))`
    const body = lines(
      renderMarkdown(source, transport.limits),
      link("bad", "javascript:alert(1)"),
      pre(markup, markup),
    )
    const file = {
      ...(await run(onDisk("a.png", "<svg><script>alert(1)</script></svg>"))),
      name: markup,
      picture: true,
    }
    await send(body, { role: "request", buttons: [[{ label: markup, data: "a" }]], file })
    await sees("bad")
    expect(await log.getByText(markup, { exact: true }).count()).toBe(7)
    expect(await log.locator("a, img, script").count()).toBe(0)
    await send("\u001b[31minvoice\u202efdp.sh")
    await sees(/^invoicefdp.sh$/)
    await (await topicList()).getByRole("link", { name: markup }).waitFor()
    expect(await page.locator("img[src=x]").count()).toBe(0)
  })

  it("a new message does not move someone who has scrolled up, and is unread until it is seen", async () => {
    const { page, send, fill, sees, text, button, scrollUp } = await withStandIn(screen)
    await send("the first", { silent: true })
    await fill()
    await sees("filler")
    await scrollUp()
    await page.locator(".scroller").evaluate((element) => element.scrollBy({ top: 5 }))
    const place = await text("the first").boundingBox()
    await send("the newest")
    await eventually(() => page.title()).toBe("• untether")
    expect((await text("the first").boundingBox())?.y).toBeCloseTo(place?.y ?? 0, -1)
    await button("Go to the newest message").click()
    await eventually(() => page.title()).toBe("untether")
    expect(await inView(text("the newest"))).toBe(true)
  })

  it("an answer that is read as it is written keeps the selection and the reader's place, to its end", async () => {
    const { page, log, run, send, sees, text, transport } = await withStandIn(screen)
    const written = (state: string, end: string) => rich(`${state}\n\n${"filler\n\n".repeat(60)}Select ${end}`)
    const progress = await send("starting", { role: "progress", silent: true })
    const grow = (end: string) =>
      run(transport.edit("1", progress, { body: written("working", end), role: "progress" }, "progress"))
    await sees("starting")
    await grow("me")
    const selected = () => page.evaluate(() => String(getSelection()))
    await text("Select me").evaluate(
      ({ lastChild }) => lastChild && getSelection()?.setBaseAndExtent(lastChild, 0, lastChild, 6),
    )

    await grow("me again")
    await sees("me again")
    expect(await selected()).toBe("Select")

    await send(written("done", "me at last"), { role: "answer", replaces: progress })
    await sees("me at last")
    expect(await log.getByRole("article").count()).toBe(1)
    expect(await selected()).toBe("Select")
    expect(await inView(log.getByRole("button", { name: "Reply" }))).toBe(true)
  })

  it("words that are being written do not pull back someone who has begun to scroll up", async () => {
    const { page, run, send, fill, sees, text, transport } = await withStandIn(screen)
    await fill()
    const progress = await send("working\n\nthe start", { role: "progress", silent: true })
    await sees("the start")
    await page.locator(".scroller").evaluate((element) => element.scrollTo({ top: 0 }))
    await text("the start").hover()
    await page.mouse.wheel(0, -10)
    const fromEnd = () => page.locator(".scroller").evaluate(({ scrollTop }) => Math.round(-scrollTop))
    await eventually(fromEnd).toBe(10)
    await run(transport.edit("1", progress, { body: rich("working\n\nthe start\nmore"), role: "progress" }, "progress"))
    await sees("more")
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))))
    expect(await fromEnd()).toBeGreaterThan(10)
  })

  it("a long history is shown from its end, and a reply leads back into it", async () => {
    const { page, log, send, sees, text, button } = await withStandIn(screen)
    const ids: Array<string> = []
    for (let count = 0; count < 130; count++) ids.push(await send(`number ${count}.`, { silent: true }))
    await send("about the tenth", { replyTo: ids[10] })
    await page.reload()
    await sees("about the tenth")
    expect(await log.getByRole("article").count()).toBeLessThan(120)
    await log.getByRole("link", { name: "number 10." }).click()
    await eventually(() => inView(log.locator(".body").getByText("number 10."))).toBe(true)
    await button("Show earlier messages").click()
    await text("number 0.").waitFor()
  })

  // Playwright hears of no downloads from Firefox.
  it.skipIf(inFirefox)("a file is saved under its name", async () => {
    const { page, send, button, run } = await withStandIn(screen)
    await send("", { file: await run(onDisk("report.html", "<h1>report</h1>")) })
    const [download] = await Promise.all([page.waitForEvent("download"), button(/^report.html/).click()])
    expect(download.suggestedFilename()).toBe("report.html")
    expect(await download.createReadStream().then(readAll)).toBe("<h1>report</h1>")
  })
}
