import { spawnSync } from "node:child_process"
import { text } from "node:stream/consumers"
import { afterAll, beforeAll, describe, expect, it } from "@effect/vitest"
import { bold, collapsed, lines, link, pre, rich } from "@untether/chat"
import { Effect, Exit, Scope, Stream } from "effect"
import { type Browser, chromium, type Page } from "playwright-core"
import { onDisk, PNG, serve } from "./stand-in.ts"

const executablePath = spawnSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).stdout.trim()
const step = Effect.promise
const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true })
const box = (page: Page) => page.getByRole("textbox", { name: "Message" })
const sees = (page: Page, words: string) => step(() => page.getByRole("log").getByText(words).last().waitFor())
const enter = (page: Page, words: string) =>
  step(() =>
    box(page)
      .fill(words)
      .then(() => box(page).press("Enter")),
  )

describe.skipIf(executablePath === "")("the page, in Chromium", () => {
  let browser: Browser
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] })
  }, 60_000)
  afterAll(() => browser.close(), 60_000)

  const visit = Effect.fnUntraced(function* (url: string) {
    const page = yield* step(() => browser.newPage({ viewport: { width: 360, height: 700 } }))
    const errors: Array<Error> = []
    page.on("pageerror", (error) => errors.push(error))
    yield* Effect.addFinalizer(() => step(() => page.close().then(() => expect(errors).toEqual([]))))
    yield* step(() => page.goto(url))
    return page
  })
  const setUp = Effect.flatMap(serve(), (bridge) => Effect.map(visit(bridge.url), (page) => ({ ...bridge, page })))

  it.scopedLive("suggests a first message, and keeps the chat and the draft over a reload", () =>
    Effect.gen(function* () {
      const { page, next } = yield* setUp
      yield* step(() => button(page, "Find and fix the failing test").click())
      expect(yield* next("Message")).toMatchObject({ text: "Find and fix the failing test", sender: "1" })
      yield* step(() => box(page).fill("half a thought"))
      yield* step(() => page.reload())
      yield* sees(page, "Find and fix")
      expect(yield* step(() => box(page).inputValue())).toBe("half a thought")
    }),
  )

  it.scopedLive("formats spans, keeps markup as text, and fits a phone", () =>
    Effect.gen(function* () {
      const { page, send } = yield* setUp
      const markup = "<img src=x onerror=alert(1)>"
      const links = lines(link("good", "https://example.com/"), link("bad", "javascript:alert(1)"))
      yield* send(lines(bold(markup), links, pre("x".repeat(300), markup), collapsed("y".repeat(300))))
      yield* sees(page, markup)
      expect(yield* step(() => page.locator("#log strong").textContent())).toBe(markup)
      expect(yield* step(() => page.locator("#log :is(a, img)").allTextContents())).toEqual(["good"])
      expect(yield* step(() => page.locator("#scroller").evaluate((element) => element.scrollWidth))).toBe(360)
    }),
  )

  it.scopedLive("keeps the keyboard's place and open folds through edits, and taps by keyboard", () =>
    Effect.gen(function* () {
      const { page, send, next, transport } = yield* setUp
      const buttons = [[{ label: "Cancel", data: "run:cancel:1" }]]
      const progress = (words: string) => lines(words, collapsed("log\nmore"))
      const id = yield* send(progress("step 1"), { buttons })
      yield* step(() => page.locator("summary").click())
      yield* step(() => button(page, "Cancel").focus())
      yield* transport.edit("1", id, { body: progress("step 2"), buttons }, "progress")
      yield* sees(page, "step 2")
      expect(yield* step(() => page.locator("details[open]").count())).toBe(1)
      expect(yield* step(() => page.locator("#announcer").textContent())).not.toContain("step 2")
      yield* step(() => page.keyboard.press("Enter"))
      const tap = yield* next("Tap")
      expect(tap).toMatchObject({ messageId: id, data: "run:cancel:1" })
      yield* transport.acknowledge(tap.id, "Stopping")
      yield* step(() => page.getByRole("status").getByText("Stopping").waitFor())
      yield* transport.edit("1", id, { body: rich("again?"), buttons: [[{ label: "Run", data: "r" }]] }, "answer")
      yield* sees(page, "again?")
      expect(yield* step(() => page.locator("button:focus").count())).toBe(0)
    }),
  )

  it.scopedLive("replies, completes commands, and keeps topics apart", () =>
    Effect.gen(function* () {
      const { page, send, next, transport } = yield* setUp
      yield* transport.setMenu(["model", "more"].map((name) => ({ name, description: "A command" })))
      const id = yield* send("an answer")
      yield* step(() => button(page, "Reply").click())
      yield* step(() => box(page).fill("/m"))
      for (const key of ["ArrowDown", "Enter", "Enter"]) yield* step(() => page.keyboard.press(key))
      expect(yield* next("Message")).toMatchObject({ text: "/more", replyTo: { id, fromBot: true } })
      yield* step(() => button(page, "New topic").click())
      const { topic = "" } = (yield* next("TopicOpened")).at
      yield* transport.renameTopic("1", topic, "Parser")
      yield* step(() => page.locator("[aria-current]", { hasText: "Parser" }).waitFor())
      yield* enter(page, "in the topic")
      expect(yield* next("Message")).toMatchObject({ at: { topic }, replyTo: undefined })
      yield* send("elsewhere")
      yield* step(() => page.getByRole("link", { name: "General unread" }).click())
      yield* sees(page, "elsewhere")
      expect(yield* step(() => page.getByText("in the topic").isVisible())).toBe(false)
    }),
  )

  it.scopedLive("uploads and downloads files, and refuses one that is too big", () =>
    Effect.gen(function* () {
      const { page, send, next, transport } = yield* setUp
      const choose = (name: string, buffer: Buffer) =>
        Effect.flatMap(onDisk(name, buffer), ({ path }) => step(() => page.locator("#picker").setInputFiles(path)))
      yield* choose("big.bin", Buffer.alloc(21 * 2 ** 20))
      yield* step(() => page.getByRole("status").getByText("20 MB").waitFor())
      yield* choose("dot.png", PNG)
      yield* choose("empty", Buffer.alloc(0))
      yield* enter(page, "look")
      const { attachments } = yield* next("Message")
      expect(attachments).toMatchObject([
        { kind: "photo", name: "dot.png" },
        { kind: "document", size: 0 },
      ])
      expect(Buffer.concat([...(yield* Stream.runCollect(transport.download(attachments[0]?.file ?? "")))])).toEqual(
        PNG,
      )
      yield* step(() => page.getByAltText("dot.png").evaluate((image) => Object(image).decode()))
      yield* send("", { file: yield* onDisk("report.html", "<h1>report</h1>") })
      const link = page.getByRole("link", { name: "report.html" })
      const [download] = yield* step(() => Promise.all([page.waitForEvent("download"), link.click()]))
      expect(download.suggestedFilename()).toBe("report.html")
      expect(yield* step(() => download.createReadStream().then(text))).toBe("<h1>report</h1>")
    }),
  )

  it.scopedLive("attaches what is pasted or dropped", () =>
    Effect.gen(function* () {
      const { page, next } = yield* setUp
      yield* step(() =>
        page.evaluate(`for (const [name, Kind, key] of [["paste", ClipboardEvent, "clipboardData"], ["drop", DragEvent, "dataTransfer"]]) {
          const data = new DataTransfer()
          data.items.add(new File(["x"], name))
          document.querySelector("textarea").dispatchEvent(new Kind(name, { [key]: data, bubbles: true }))
        }`),
      )
      yield* step(() => button(page, "Send").click())
      expect((yield* next("Message")).attachments).toMatchObject([{ name: "paste" }, { name: "drop" }])
    }),
  )

  it.scopedLive("reconnects after a lost connection, and catches up", () =>
    Effect.gen(function* () {
      const { page, send } = yield* setUp
      yield* step(() => page.route("**/events", (route) => route.abort()))
      yield* step(() => page.reload())
      yield* step(() => page.getByRole("alert").getByText("Reconnecting").waitFor())
      yield* send("while you were away")
      yield* step(() => page.unrouteAll())
      yield* sees(page, "while you were away")
      expect(yield* step(() => page.locator("#connection").textContent())).toBe("")
    }),
  )

  it.scopedLive("says when the bridge has gone or restarted, and keeps what could not be sent", () =>
    Effect.gen(function* () {
      const scope = yield* Scope.make()
      const { url, send } = yield* Scope.extend(serve(), scope)
      const page = yield* visit(url)
      yield* send("hello")
      yield* sees(page, "hello")
      yield* Scope.close(scope, Exit.void)
      yield* step(() => page.getByRole("alert").getByText("has stopped").waitFor())
      yield* enter(page, "still there?")
      yield* step(() => page.getByRole("status").getByText("did not answer").waitFor())
      expect(yield* step(() => box(page).inputValue())).toBe("still there?")
      yield* serve(Number(new URL(url).port))
      yield* step(() => page.getByRole("alert").getByText("has restarted").waitFor())
    }),
  )
})
