import { describe, expect, it } from "@effect/vitest"
import { mayReach, namesLoopback } from "@untether/config"
import { ConfigProvider, Effect, Fiber, FastCheck as fc, TestClock } from "effect"
import { Network, type Outgoing, request } from "../../src/net/request.ts"
import { eventually, mockServer, withNetwork } from "./mock.ts"

const get = (url: string, rest: Partial<Outgoing> = {}) =>
  request({ url, method: "GET", headers: {}, timeout: "15 seconds", mostBytes: 1024, ...rest })

describe("an address", () => {
  it.each([
    ...["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254", "100.100.100.200"],
    ...["168.63.129.16", "192.0.0.192", "224.0.0.1", "255.255.255.255", "::", "::1", "fe80::1", "fd00:ec2::254"],
    ...[
      "::ffff:7f00:1",
      "::7f00:1",
      "::ffff:0:a00:1",
      "64:ff9b::a9fe:a9fe",
      "64:ff9b:1::1",
      "2002:7f00:1::",
      "2001::1",
    ],
    "not an address",
  ])("such as %s is refused", (address) => expect(mayReach(address)).toBe(false))

  it.each(["8.8.8.8", "2606:4700::1111"])("such as %s is public", (address) => expect(mayReach(address)).toBe(true))

  it("is judged the same when it is mapped or translated", () =>
    fc.assert(
      fc.property(fc.ipV4(), (address) =>
        ["::ffff:", "64:ff9b::"].every((prefix) => mayReach(prefix + address) === mayReach(address)),
      ),
      { seed: 1, numRuns: 300 },
    ))

  it("may be allowed by itself or by its range", () => {
    const allowed = ["fd00::/8", "10.0.0.0/8", "192.168.1.5"]
    const verdicts = ["10.9.9.9", "192.168.1.5", "fd00::1", "192.168.1.6"].map((each) => mayReach(each, allowed))
    expect(verdicts).toEqual([true, true, true, false])
    expect(["localhost", "::1", "0.0.0.0", "a.test"].map(namesLoopback)).toEqual([true, true, false, false])
  })
})

describe("a request", () => {
  it.scoped("reaches no private address, however it is spelt", () =>
    Effect.gen(function* () {
      const { port, seen } = yield* mockServer(() => ({}))
      for (const host of ["service.test", "127.0.0.1", "2130706433", "0x7f.0.0.1", "[::ffff:127.0.0.1]"])
        expect((yield* Effect.flip(get(`http://${host}:${port}/`))).reason).toBe("forbidden")
      expect(seen).toEqual([])
    }).pipe(withNetwork([])),
  )

  it.scoped("connects to the address that was checked, and is checked again after a redirect", () =>
    Effect.gen(function* () {
      const { url, port, seen } = yield* mockServer(() => ({ status: 302, headers: { location: "/again" } }))
      const answers = [["127.0.0.1"], ["127.0.0.1", "::ffff:0:7f00:1"]]
      const network = { resolve: async () => answers.shift() ?? [], allowed: ["127.0.0.1"] }
      expect((yield* Effect.flip(Effect.provideService(get(url), Network, network))).reason).toBe("forbidden")
      expect(seen.map(({ headers }) => headers.host)).toEqual([`service.test:${port}`])
    }),
  )

  it.scoped("takes neither its headers, its body nor its allowance to another origin", () =>
    Effect.gen(function* () {
      const other = yield* mockServer(() => ({ body: "there" }))
      const { url } = yield* mockServer(() => ({ status: 307, headers: { location: other.url } }))
      expect((yield* Effect.flip(get(url, { allowed: ["127.0.0.1"] }))).reason).toBe("forbidden")
      const open = withNetwork(["127.0.0.1"])
      expect((yield* Effect.flip(open(get(url, { method: "POST", body: "mine" })))).message).toContain("has moved")
      expect(String(yield* open(get(url, { headers: { "x-key": "mine" } })))).toBe("there")
      expect(other.seen.map(({ headers }) => headers["x-key"])).toEqual([undefined])
    }).pipe(withNetwork([])),
  )

  it.scoped("that fails says why, and names only the host", () =>
    Effect.gen(function* () {
      const { url, seen } = yield* mockServer(({ url }) => {
        if (url.startsWith("/big")) return { body: "x".repeat(1025) }
        if (url.startsWith("/round")) return { status: 301, headers: { location: url } }
        return url.startsWith("/slow") ? undefined : { status: 500 }
      })
      const why = (path: string, rest?: Partial<Outgoing>) =>
        Effect.map(Effect.flip(get(`${url}${path}?key=hush`, rest)), ({ message }) => message.replace(/:\d+/, ""))
      expect(yield* why("/big")).toBe("`service.test` sent more than the limit of 1 KB.")
      expect(yield* why("/round")).toBe("`service.test` redirected more than 5 times.")
      expect(yield* why("/")).toBe("`service.test` answered HTTP 500.")
      expect(yield* why("/", { headers: { a: "hush\nb: c" } })).toBe(
        "A header has a character that HTTP does not allow.",
      )
      expect((yield* Effect.flip(get("ftp://service.test"))).reason).toBe("invalid")
      const slow = yield* Effect.fork(why("/slow"))
      yield* eventually(() => seen.some(({ url }) => url.startsWith("/slow")))
      yield* TestClock.adjust("15 seconds")
      expect(yield* Fiber.join(slow)).toBe("`service.test` did not answer in 15s.")
      const resolve = () => Promise.reject(Object.assign(new Error("hush"), { code: "ENOTFOUND" }))
      expect(yield* Effect.provideService(why("/"), Network, { resolve, allowed: [] })).toBe(
        "`service.test` could not be reached (ENOTFOUND).",
      )
    }).pipe(withNetwork(["127.0.0.1"])),
  )
})

describe("with HTTPS_PROXY", () => {
  const under = (variables: Record<string, string>) => Effect.withConfigProvider(ConfigProvider.fromJson(variables))

  it.scoped("an https request that the guard passes goes through the proxy, unless NO_PROXY names it", () =>
    Effect.gen(function* () {
      const { port, url, tunnels } = yield* mockServer(() => ({ body: "direct" }))
      const proxy = { https_proxy: `http://127.0.0.1:${port}` }
      const secure = get(`https://service.test:${port}/`, { allowed: ["127.0.0.1"] })
      expect((yield* Effect.flip(under(proxy)(get(`https://service.test:${port}/`)))).reason).toBe("forbidden")
      yield* Effect.flip(under({ ...proxy, NO_PROXY: "service.test" })(secure))
      expect(String(yield* under(proxy)(get(url, { allowed: ["127.0.0.1"] })))).toBe("direct")
      expect(tunnels).toEqual([])
      yield* Effect.flip(under(proxy)(secure))
      expect(tunnels).toEqual([`service.test:${port}`])
      expect((yield* Effect.flip(under({ HTTPS_PROXY: "user hush" })(secure))).message).toMatch(/^`HTTPS_PROXY` is not/)
    }).pipe(withNetwork([])),
  )
})
