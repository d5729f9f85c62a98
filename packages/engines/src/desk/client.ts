// The source of what runs inside a terminal. It is text so that it survives bundling. It never throws into its engine,
// and no event waits for it.

/** How long the worker holds a call for commands before it answers with none. */
export const POLL_MILLIS = 25_000

/**
 * `({ post, sleep, hello, obey }) => ({ report, end, forget, close })`. It keeps the reports of each topic until that
 * ends or is forgotten, and gives them again to a worker that is new. A turn that ends between two workers goes to the
 * second, with the topics that `end` names before it.
 */
export const LINK = `({ post, sleep, hello, obey }) => {
  const KEPT = 400, BATCH_SIZE = 500000, MISSED_FOR = 60000
  const topics = new Map()
  let key, unsent = [], missed = [], sending = false, closed = false

  const flush = async () => {
    if (sending) return
    sending = true
    while (key && unsent.length > 0) {
      const mine = key
      let size = 0
      const count = unsent.findIndex((text, at) => (size += text.length) > BATCH_SIZE && at > 0)
      const batch = unsent.splice(0, count < 0 ? unsent.length : count)
      const body = \`{"key":"\${mine}","messages":[\${batch}]}\`
      const answer = await post("report", body).catch(() => undefined)
      if (!answer?.known && key === mine) key = undefined
    }
    sending = false
  }

  const carryOut = async ({ id, expires, ...command }) => {
    const done = { key, id }
    try {
      // A terminal that was suspended reads it late, perhaps after the chat was told that it failed.
      done.ok = !(command.type === "prompt" && Date.now() > expires) && (await obey(command)) !== false
    } catch (error) {
      done.error = String(error?.message ?? error)
    }
    await post("done", JSON.stringify(done)).catch(() => {})
  }

  const attend = async () => {
    while (!closed)
      try {
        if (!key) {
          key = (await post("hello", JSON.stringify(await hello()))).key
          const recent = missed.splice(0).filter(({ at }) => Date.now() - at < MISSED_FOR)
          unsent = [...recent.map(({ texts }) => texts), ...topics.values()].flat()
          void flush()
        }
        const { commands } = await post("next", JSON.stringify({ key }))
        if (!closed) commands.forEach(carryOut)
      } catch {
        key = undefined
        await sleep(2000)
      }
  }
  attend().catch(() => {})

  return {
    report: (topic, message) => {
      const text = JSON.stringify(message), kept = topics.get(topic) ?? []
      // The first few say how the turn began.
      if (kept.push(text) > KEPT) kept.splice(8, 1)
      topics.set(topic, kept)
      if (key) unsent.push(text)
      void flush()
    },
    end: (...names) => {
      if (!key) missed = [...missed.slice(-9), { at: Date.now(), texts: names.flatMap((name) => topics.get(name) ?? []) }]
      topics.delete(names.at(-1))
    },
    forget: (topic) => void topics.delete(topic),
    close: () => {
      closed = true
      if (key) post("bye", JSON.stringify({ key })).catch(() => {})
    },
  }
}`

/** `(socketPath, engine) => ({ post, sleep })`, with Node's own modules. Neither keeps the process alive. */
export const NODE_TRANSPORT = `(socketPath, engine) => ({
  post: async (name, body) => {
    const { request } = await import("node:http")
    const response = await new Promise((resolve, reject) => {
      const headers = { "content-length": Buffer.byteLength(body) }
      request({ socketPath, path: \`/\${engine}/\${name}\`, method: "POST", headers, agent: false }, resolve)
        .on("error", reject)
        .on("socket", (socket) => name === "next" && socket.unref?.())
        .end(body)
    })
    let text = ""
    for await (const piece of response.setEncoding("utf8")) text += piece
    if (response.statusCode !== 200) throw new Error(text)
    return JSON.parse(text)
  },
  sleep: (millis) => new Promise((resolve) => setTimeout(resolve, millis).unref?.()),
})`
