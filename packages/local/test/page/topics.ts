import { expect, it } from "@effect/vitest"
import { eventually, inView, type Screen, tap } from "./browser.ts"
import { withStandIn } from "./worlds.ts"

export const topics = (screen: Screen) => {
  it("among many topics the open one is in view, and each has its own messages and draft", async () => {
    const { page, log, box, send, sees, topicList, run, transport, origin } = await withStandIn(screen)
    const topic = await run(transport.createTopic("1", "The oldest"))
    for (let count = 0; count < 30; count++) await run(transport.createTopic("1", `Topic ${count} with a long name`))
    await send("in the oldest", { topic })
    await box.fill("for General")
    await (await topicList()).getByRole("link", { name: "The oldest unread" }).click()
    await sees("in the oldest")
    expect(await box.inputValue()).toBe("")
    await page.reload()
    await eventually(() => inView(page.getByRole("heading", { name: "The oldest" }))).toBe(true)
    const list = await topicList()
    await eventually(() => inView(list.getByRole("link", { name: "The oldest", exact: true }))).toBe(true)

    await page.goto(`${origin}/#/gone`)
    await page.getByRole("heading", { name: "General" }).waitFor()
    expect([await box.inputValue(), await log.getByRole("article").count()]).toEqual(["for General", 0])
  })

  it("a double click makes one topic, which can be renamed, closed and deleted", async () => {
    const { page, say, send, button, next, topicList, run, transport } = await withStandIn(screen)
    const heading = (name: string) => page.getByRole("heading", { name, exact: true }).waitFor()
    const settings = () => button("Rename, close or delete this topic").click()
    await topicList()
    await button("New topic").dblclick()
    const { topic = "" } = (await next("TopicOpened")).at
    await heading("New topic")
    await say("in the topic")
    expect((await next("Message")).at.topic).toBe(topic)

    await settings()
    await page.getByRole("textbox", { name: "Name" }).fill("Parser")
    await page.keyboard.press("Enter")
    await heading("Parser")
    await run(transport.renameTopic("1", topic, "The bot's idea"))
    await settings()
    await button("Close topic").click()
    await heading("General")
    const list = await topicList()
    await list.getByText("Closed (1)").waitFor()
    expect(await list.getByRole("link").allTextContents()).toEqual(["General"])

    await send("news", { topic })
    await list.getByRole("link", { name: "Parser unread" }).click()
    await settings()
    await button("Delete…").click()
    await tap(button("Delete for good"))
    await heading("General")
    await expect(send("too late", { topic })).rejects.toThrow("topic is gone")
  })
}
