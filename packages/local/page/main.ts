import type { PageMessage, Sync } from "../src/protocol.ts"
import { listen, post } from "./bridge.ts"
import { makeComposer } from "./composer.ts"
import { byId, drawer, make } from "./dom.ts"
import { gist, type MessageView, messageView } from "./message.ts"

const start = () => {
  const log = byId("log", HTMLElement)
  const empty = byId("empty", HTMLElement)
  const views = new Map<string, MessageView>()
  const unread = new Set<string | undefined>()
  let topics: Sync["topics"] = []

  const topic = () => location.hash.slice(1) || undefined
  // The scroller runs in reverse, so 0 is its newest end and it stays there as messages grow.
  const toNewest = () => byId("scroller", HTMLElement).scrollTo({ top: 0 })
  const composer = makeComposer(topic, toNewest)

  const drawTopics = drawer(
    byId("topics", HTMLElement),
    (links: ReadonlyArray<{ id: string | undefined; name: string; current: boolean; isNew: boolean }>) =>
      links.map(({ id = "", name, current, isNew }) =>
        make(
          "a",
          { href: `#${id}`, ariaCurrent: current ? "page" : null },
          make("span", {}, name),
          isNew && make("i", { role: "img", ariaLabel: "unread" }),
        ),
      ),
  )

  const refresh = () => {
    const open = topic()
    unread.delete(open)
    for (const view of views.values()) view.element.hidden = view.message().topic !== open
    empty.hidden = log.querySelector("article:not([hidden])") !== null
    const all = [{ id: undefined, name: "General" }, ...topics]
    drawTopics(all.map(({ id, name }) => ({ id, name, current: id === open, isNew: unread.has(id) })))
  }

  // Only new messages are read out: a run's progress is edited far too often.
  const announce = (message: PageMessage) => {
    if (message.topic !== topic()) return unread.add(message.topic)
    const choices = message.buttons.flat().map(({ label }) => label)
    const words = choices.length > 0 ? `${gist(message)} Buttons: ${choices.join(", ")}` : gist(message)
    byId("announcer", HTMLElement).replaceChildren(words)
  }

  const add = (message: PageMessage, live: boolean) => {
    const view = messageView(message, views.get(message.replyTo ?? "")?.message(), composer.reply)
    views.set(message.id, view)
    log.append(view.element)
    if (live && message.fromBot) announce(message)
    return view
  }

  listen((sync) => {
    for (const id of sync.whole ? [...views.keys()] : sync.removed) {
      views.get(id)?.element.remove()
      views.delete(id)
    }
    for (const message of sync.changed) (views.get(message.id) ?? add(message, !sync.whole)).update(message)
    topics = sync.topics
    composer.offer(sync.menu)
    refresh()
  })

  window.onhashchange = () => {
    refresh()
    toNewest()
    composer.resume()
  }
  byId("new-topic", HTMLButtonElement).onclick = async () => {
    const opened = await post({ _tag: "OpenTopic" })
    if (opened?.topic) location.hash = opened.topic
  }
  for (const button of empty.querySelectorAll("button")) button.onclick = () => composer.suggest(button.textContent)
  composer.resume()
}

start()
