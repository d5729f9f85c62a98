import { once } from "node:events"
import { createServer, type ServerResponse } from "node:http"
import { json } from "node:stream/consumers"
import type { Host } from "@untether/core"
import { Effect, Stream } from "effect"
import { withGate } from "./gate-host.ts"

const asking = [{ permission: "bash*" }]
const ROUTES: Readonly<Record<string, unknown>> = {
  "/agent": [
    { name: "build", mode: "primary", permission: asking },
    { name: "general", mode: "subagent", permission: asking },
    { name: "plan", mode: "primary", permission: asking },
  ],
  "/command": [{ name: "init", description: "Set up" }],
  "/config": { model: "acme/large" },
  "/config/providers": {
    providers: [{ id: "acme", models: { large: { name: "Large", variants: { low: {} } }, small: { name: "Small" } } }],
  },
}

const withPlugin = withGate(({ env }) => /"gate":"(.*?)"/.exec(env?.OPENCODE_CONFIG_CONTENT ?? "")?.[1])

/**
 * Gives a replayed OpenCode its plugin and its port. A recorded line with a `payload` goes out as an event, and a POST comes in as a
 * message whose method is `POST <route>`.
 */
export const withPort =
  (routes: Readonly<Record<string, unknown>> = {}) =>
  (host: Host): Host => ({
    ...host,
    spawn: Effect.fnUntraced(function* (launch) {
      const child = yield* withPlugin(host).spawn(launch)
      if (launch.args[0] !== "acp") return child
      const password = Buffer.from(`opencode:${launch.env?.OPENCODE_SERVER_PASSWORD}`).toString("base64")
      let subscriber: ServerResponse | undefined
      const server = createServer(async (request, response) => {
        const [route = ""] = request.url?.split("?") ?? []
        if (request.headers.authorization !== `Basic ${password}`) return response.writeHead(401).end()
        if (route === "/global/event") {
          subscriber = response
          return response.write(": connected\n\n")
        }
        if (request.method === "POST")
          Effect.runSync(child.send({ method: `POST ${route}`, body: await json(request) }))
        const known = { ...ROUTES, ...routes }
        const body = route in known ? known[route] : { directory: "/project" }
        return response.writeHead(body ? 200 : 404).end(JSON.stringify(body ?? {}))
      }).listen(Number(launch.args[launch.args.indexOf("--port") + 1]), "127.0.0.1")
      yield* Effect.promise(() => once(server, "listening"))
      yield* Effect.addFinalizer(() => Effect.sync(() => server.close().closeAllConnections()))
      const divert = (line: string) =>
        line.includes('"payload"') && subscriber?.write(`data: ${line}\n\n`) !== undefined
      const lines = Stream.filter(child.lines, (line) => !divert(line))
      return {
        ...child,
        lines: Stream.ensuring(
          lines,
          Effect.sync(() => subscriber?.end()),
        ),
      }
    }),
  })
