import { expect, it } from "@effect/vitest"
import { collapsed, lines, rich } from "@untether/chat"
import { demo, makeDemoRepository } from "@untether/engines"
import { eventually, inView, type Screen, tap } from "./browser.ts"
import { withBridge, withStandIn } from "./worlds.ts"

const only = (label: string, data: string) => [[{ label, data }]]
const IGNORED = "only just appeared or moved"

export const requests = (screen: Screen) => {
  it("a button that has just appeared or moved ignores the pointer, and Cancel stays where it is", async () => {
    const { send, button, clickAt, toast, next, sees, say } = await withStandIn(screen)
    await send("working", { role: "progress", buttons: only("cancel", "cancel") })
    const cancel = await button("cancel").boundingBox()
    const arrived = Date.now()
    await send("Run it?", { role: "request", buttons: only("Approve", "yes") })
    await clickAt(button("Approve"), arrived + 400)
    await toast(IGNORED)
    expect(await button("cancel").boundingBox()).toEqual(cancel)
    await tap(button("Approve"))
    expect(await next("Tap")).toMatchObject({ data: "yes" })

    await send("Or this?", { role: "request", buttons: only("Allow", "other") })
    await button("Allow").page().waitForTimeout(600)
    const moved = Date.now()
    await send("pushes it up")
    await sees("pushes it up")
    await clickAt(button("Allow"), moved + 400)
    await say("nothing was tapped")
    expect((await next("Message")).text).toBe("nothing was tapped")
  })

  it("a double click answers one question, and approves one command", async () => {
    const { say, sees, button, message, clickAt } = await withBridge(screen)
    const options = [{ label: "Yes" }, { label: "No" }]
    const questions = ["First?", "Second?"].map((text) => ({ text, options }))
    await say(
      `[[request: ${JSON.stringify({ kind: "question", questions })} ]] [[bash: ls]] [[bash: rm x]] [[results]]`,
    )
    const waitingOn = (words: string) => message(words).and(button("Yes").page().locator(".waiting"))
    for (const [label, following, instead] of [
      ["Yes", "Second?", "No"],
      ["✅ Approve", "rm x", "❌ Deny"],
    ] as const) {
      await button(label).waitFor()
      const clicked = Date.now()
      await tap(button(label))
      await waitingOn(following).waitFor()
      await clickAt(waitingOn(following).getByRole("button", { name: label }), clicked + 400)
      await tap(waitingOn(following).getByRole("button", { name: instead }))
    }
    await sees("results: Yes+No; approved; denied")
  })

  it("a request is marked in the title, the topics and a bar, over a reload, and /status links to it", async () => {
    const { page, log, say, button, topicList } = await withBridge(screen)
    await topicList()
    await button("New topic").click()
    await page.getByRole("heading", { name: "New topic" }).waitFor()
    await say("Deploy [[bash: make deploy]]")
    await button("✅ Approve").waitFor()
    await (await topicList()).getByRole("link", { name: "General" }).click()
    await page.reload()
    await eventually(() => page.title()).toBe("(1) Waiting · untether")
    expect(await inView(page.getByRole("img", { name: "1 waiting" }))).toBe(true)

    await button(/^1 waiting for you in Deploy/).click()
    await eventually(() => inView(button("✅ Approve"))).toBe(true)
    await page.goBack()
    await page.getByRole("heading", { name: "General" }).waitFor()
    await say("/status")
    await log.getByRole("link", { name: /^Deploy/ }).click()
    await tap(button("✅ Approve"))
    await eventually(() => page.title()).toMatch(/^Deploy/)
    expect(await button(/waiting for you/).count()).toBe(0)
  })

  it("with three approvals the run's state and Cancel stay in view, and the bar leads to each", async () => {
    const { page, say, button, message, scrollUp, sees } = await withBridge(screen)
    const raise = (subject: string) =>
      `[[raise: ${JSON.stringify({ kind: "approval", tool: "bash", access: "command", subject })}]]`
    const commands = ["one", "two", "three"].map((name) => `echo ${name}${"\nls".repeat(8)}`)
    await say(`${commands.map(raise).join(" ")} [[hang]]`)
    await button(/^3 waiting/).waitFor()
    await scrollUp()
    for (const name of ["one", "two", "three"]) {
      await button(/^3 waiting/).click()
      await eventually(() => inView(message(`echo ${name}`).getByRole("button", { name: "Approve" }))).toBe(true)
      expect(await inView(page.getByRole("region", { name: "Current run" }).getByText(/· scripted/))).toBe(true)
    }
    await tap(button("cancel"))
    await sees("cancelled · ")
    await eventually(() => button(/waiting for you|^cancel$/).count()).toBe(0)
  })

  it("Reply shows on a request, and denying the demo's command with a reason ends its run", async () => {
    const { page, log, say, sees, button, message, run, root } = await withBridge(screen, {
      engines: [demo],
      configFile: (root) =>
        `transport = "local"\ndefault_engine = "demo"\ndefault_project = "d"\n[projects.d]\npath = "${root}/demo"\n[demo]\npause_ms = 0\n[watchdog]\nprespawn_ram_block_mb = 0`,
    })
    await run(makeDemoRepository(`${root}/demo`))
    await say("fix it")
    await tap(button("Compare as numbers"))
    await button("✅ Approve").waitFor()
    await page.mouse.move(0, 0)
    const reply = message("wants to run").getByRole("button", { name: "Reply" })
    expect(await reply.evaluate((element) => element.checkVisibility({ opacityProperty: true }))).toBe(true)
    await reply.click()
    await say("not now")
    await sees("not tested")
    await say("/status")
    await sees("Nothing is waiting, running or scheduled")
    expect(await log.getByText("done · demo").count()).toBe(1)
  })

  it("nothing waits for ever: not a question whose run has ended, nor a card that the bridge does not know", async () => {
    const { page, say, sees, button, run, transport } = await withBridge(screen)
    const question = {
      kind: "question",
      questions: [{ text: "Which?", options: [{ label: "This" }] }],
      ifUnanswered: "Which?",
    }
    await say(`[[raise: ${JSON.stringify(question)} ]] [[bash: ls]]`)
    await button(/^2 waiting/).waitFor()
    await tap(button("✅ Approve"))
    await sees("done · ")
    await button("This").waitFor()
    await button("cancel").waitFor({ state: "detached" })
    for (const [role, label, data] of [
      ["request", "Allow", "ask:yes:lost.0"],
      ["progress", "cancel", "cancel:run:lost"],
    ] as const) {
      await run(
        transport.send({ chat: "1" }, { body: rich("lost"), role, buttons: only(label, data) }, { priority: "answer" }),
      )
      await tap(button(label))
      await button(label).waitFor({ state: "detached" })
    }
    await eventually(() => page.title()).toBe("untether")
  })

  it("edits keep the keyboard's place and open folds, and a new button never inherits the focus", async () => {
    const { page, send, sees, button, next, toast, run, transport } = await withStandIn(screen)
    const buttons = only("Stop", "stop")
    const step = (words: string) => lines(words, collapsed("log\nmore"))
    const id = await send(step("step 1"), { buttons })
    await page.locator("summary").click()
    await button("Stop").focus()
    await run(transport.edit("1", id, { body: step("step 2"), buttons }, "progress"))
    await sees("step 2")
    expect(await page.locator("details[open]").count()).toBe(1)
    expect(await page.locator("[aria-live=polite]").textContent()).toMatch(/^step 1.*Buttons: Stop$/)
    await page.keyboard.press("Enter")
    await run(transport.acknowledge((await next("Tap")).id, "Stopping"))
    await toast("Stopping")
    await run(transport.edit("1", id, { body: rich("again?"), buttons: only("Run", "run") }, "answer"))
    await sees("again?")
    expect(await page.locator("button:focus").count()).toBe(0)
  })
}
