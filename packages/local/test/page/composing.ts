import { readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "@effect/vitest"
import { onDisk, PNG } from "../stand-in.ts"
import { eventually, inView, type Screen } from "./browser.ts"
import { NO_PROJECT, withBridge, withStandIn } from "./worlds.ts"

const textFile = (name: string) => ({ name, mimeType: "text/plain", buffer: Buffer.from(`in ${name}`) })

export const composing = (screen: Screen) => {
  it("a task runs with a dropped file and a pasted picture, even with no project", async () => {
    const { page, box, say, sees, button, agent, root } = await withBridge(screen, NO_PROJECT)
    await box.focus()
    await page.evaluate(async () => {
      const canvas = new OffscreenCanvas(3, 2)
      canvas.getContext("2d")?.fillRect(0, 0, 3, 2)
      const picture = await canvas.convertToBlob()
      addEventListener(
        "keydown",
        () =>
          navigator.clipboard
            .write([new ClipboardItem({ "image/png": picture })])
            .then(() => document.body.classList.add("copied")),
        { once: true },
      )
    })
    await box.press("x")
    await page.locator("body.copied").waitFor()
    await box.press("ControlOrMeta+v")
    await button("Remove image.png").waitFor()
    await page.getByRole("log").evaluate((log) => {
      const dataTransfer = new DataTransfer()
      dataTransfer.items.add(new File(["a,b"], "data.csv"))
      log.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }))
    })
    await button("Remove data.csv").waitFor()
    await say("Plot this")
    await sees("done · ")
    const { text = "", images = [] } = agent.turns[0]?.prompt ?? {}
    expect(text).toMatch(/^Plot this[\s\S]*incoming\/data.csv/)
    expect(readFileSync(join(root, "incoming/data.csv"), "utf8")).toBe("a,b")
    const sizeOf = (png: Buffer) => [png.readUInt32BE(16), png.readUInt32BE(20)]
    expect(images.map(({ mimeType, data }) => [mimeType, ...sizeOf(Buffer.from(data, "base64"))])).toEqual([
      ["image/png", 3, 2],
    ])
  })

  it("a task with one file runs at once", async () => {
    const { page, say, sees, button, agent } = await withBridge(screen)
    await page.locator("[type=file]").setInputFiles(textFile("notes.txt"))
    await button("Remove notes.txt").waitFor()
    await say("Sum it up")
    await sees("done · ")
    expect(agent.turns[0]?.prompt.text).toBe("Sum it up\n\n[uploaded file: incoming/notes.txt]")
  })

  it("the command picker keeps what was typed, and ignores case", async () => {
    const { page, box, button, next, run, transport } = await withStandIn(screen)
    await run(transport.setMenu(["health", "help", "steer"].map((name) => ({ name, description: "A command" }))))
    for (const [typed, becomes] of [
      ["/tmp/app.log shows an error", "/steer /tmp/app.log shows an error"],
      ["/help with this", "/steer with this"],
    ] as const) {
      await box.fill(typed)
      await button("Commands").click()
      await page.getByRole("option", { name: "/steer" }).click()
      expect(await box.inputValue()).toBe(becomes)
    }
    await box.fill("/HE")
    await eventually(() => page.getByRole("option").count()).toBe(2)
    for (const key of ["ArrowDown", "Enter", "Enter"]) await box.press(key)
    expect((await next("Message")).text).toBe("/help")
  })

  it("a reload keeps the text, the reply and ten attachments, with Send in view", async () => {
    const { page, box, write, send, button, next, toast } = await withStandIn(screen)
    const id = await send("an answer")
    await button("Reply").click()
    await write("half a thought\n".repeat(30))
    const files = Array.from({ length: 9 }, (_, count) => textFile(`a rather long name for file ${count}.txt`))
    await page.locator("[type=file]").setInputFiles([...files, { name: "dot.png", mimeType: "image/png", buffer: PNG }])
    await button("Remove dot.png").waitFor()
    await page.locator("[type=file]").setInputFiles(textFile("eleventh.txt"))
    await toast("10 files")
    // A read waits for the writes before it.
    await page.evaluate(`new Promise((resolve) => {
      indexedDB.open("drafts").onsuccess = ({ target }) => {
        target.result.transaction("drafts").objectStore("drafts").count().onsuccess = () => resolve()
      }
    })`)
    await page.reload()
    await button("Cancel reply").waitFor()
    expect(await inView(button("Send"))).toBe(true)
    await button("Send").click()
    const heard = await next("Message")
    expect(heard).toMatchObject({ text: "half a thought\n".repeat(30).trim(), replyTo: { id } })
    expect(heard.attachments.map(({ kind }) => kind)).toEqual([...files.map(() => "document"), "photo"])
    await eventually(() => box.inputValue()).toBe("")
  })

  it("20 MB shows its progress and arrives, and more is refused", async () => {
    const { page, say, button, next, toast, run } = await withStandIn(screen)
    const choose = async (name: string, size: number) =>
      page.locator("[type=file]").setInputFiles((await run(onDisk(name, Buffer.alloc(size)))).path)
    await choose("over.bin", 20 * 2 ** 20 + 1)
    await toast("20 MB")
    await choose("big.bin", 20 * 2 ** 20)
    await button("Remove big.bin").waitFor()
    await page.evaluate(() => {
      const note = () =>
        (document.querySelector("progress")?.value ?? 0) > 0 && document.body.classList.add("progressed")
      new MutationObserver(note).observe(document.body, { subtree: true, attributeFilter: ["value"] })
    })
    await say("look")
    expect((await next("Message")).attachments).toMatchObject([{ name: "big.bin", size: 20 * 2 ** 20 }])
    await page.locator("body.progressed").waitFor()
  })

  it("a message whose reply is lost is sent once, with no word of trying again", async () => {
    const { page, log, box, say, next } = await withStandIn(screen)
    // The server takes it, and the page hears only of a failure.
    await page.evaluate(() => {
      const real = Object.getOwnPropertyDescriptor(XMLHttpRequest.prototype, "response") ?? {}
      const lost = () => void Object.defineProperty(XMLHttpRequest.prototype, "response", real)
      Object.defineProperty(XMLHttpRequest.prototype, "response", { get: lost, configurable: true })
    })
    await say("only once")
    await say("and the next")
    expect([(await next("Message")).text, (await next("Message")).text]).toEqual(["only once", "and the next"])
    await eventually(() => log.locator(".body").allTextContents()).toEqual(["only once", "and the next"])
    expect([await box.inputValue(), await page.getByRole("status").textContent()]).toEqual(["", ""])
  })
}
