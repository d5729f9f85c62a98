import { readdirSync, readFileSync } from "node:fs"
import { expect, it } from "@effect/vitest"
import type { WorkspaceError } from "@untether/machine"
import { serveOnLoopback } from "@untether/testkit/loopback"
import { Effect } from "effect"
import { script, withRepository } from "./branch-bench.ts"
import { folderAt, scenario } from "./project.ts"

const refusal = (call: Effect.Effect<unknown, WorkspaceError>) =>
  Effect.map(Effect.flip(call), ({ message }) => message)

it.live(
  "a project is a main checkout or a folder in one, apart from the private files",
  scenario(function* (bench) {
    const { workspace, project, outside, configure } = bench
    const check = workspace.checkProjectFolder
    withRepository(bench, { subfolder: "web" })
    project.git("worktree", "add", "-qb", "next", outside.at("tree"))
    outside.git("init", "-q", "--bare", "bare.git")
    outside.git("init", "-q", "home/my blog")
    outside.git("init", "-q", "dotfiles")
    outside.write({ "plain/file": "", "dotfiles/bot.toml": "", "home/.untether/inner/file": "" })
    outside.link("home/.untether/untether.toml", outside.at("dotfiles/bot.toml"))
    outside.link("alias", outside.at("dotfiles"))
    configure({ privatePaths: [outside.at("home/.untether"), outside.at("home/.untether/untether.toml")] })

    for (const path of ["~/my blog/", "my blog"]) expect(yield* check(path)).toBe(outside.at("home/my blog"))
    expect(yield* check(project.at("web"))).toBe(project.at("web"))
    const refused = {
      ...{ absent: "no folder", "plain/file": "is a file", plain: "not in a git repository" },
      ...{
        "bare.git": "git's own files",
        "tree/web": `main checkout, \`${project.at("web")}/\``,
        "a\nb": "not a path",
      },
      ...{ home: "holds untether's", alias: "holds untether's", "home/.untether/inner": "is among untether's" },
    }
    for (const [path, words] of Object.entries(refused))
      expect(yield* refusal(check(outside.at(path)))).toContain(words)
    expect(
      yield* refusal(workspace.clone({ callId: "1", source: outside.at("alias/.git"), destination: "x" })),
    ).toContain("holds")
    expect(
      yield* refusal(workspace.clone({ callId: "2", source: project.root, destination: ".untether/x" })),
    ).toContain("among")
  }),
)

it.live(
  "a clone appears whole, is safe to repeat, overwrites nothing, and leaves nothing when it fails",
  scenario(function* (bench) {
    const { workspace, project, outside } = bench
    withRepository(bench)
    const clone = (callId: string, source: string, destination = "~/code/new/app") =>
      workspace.clone({ callId, source, destination })
    const path = outside.at("home/code/new/app")
    outside.write({ "home/.gitconfig": "[protocol]\nallow = always\n", "home/mine/notes": "kept" })
    script(outside, "bin/mark", `touch ${outside.at("marked")}`)

    for (const source of [outside.at("absent"), "ext::mark", "--upload-pack=mark"])
      expect(yield* refusal(clone(source, source))).toMatch(/does not exist|not allowed/)
    expect([outside.has("home/code"), outside.has("marked")]).toEqual([false, false])

    outside.write({ "home/code/new/.untether-clone-a/half": "" })
    const first = { path, existed: false }
    expect(yield* Effect.all([clone("a", project.root), clone("a", project.root)], { concurrency: 2 })).toEqual([
      first,
      first,
    ])
    expect([readdirSync(outside.at("home/code/new")), folderAt(path).contents()]).toEqual([["app"], project.contents()])
    expect(yield* clone("b", project.root)).toEqual({ path, existed: true })
    expect(yield* refusal(clone("c", project.root, "mine"))).toContain("exists, and was left")
    expect(folderAt(outside.at("home/mine")).contents()).toEqual({ notes: "kept" })
  }),
)

it.live(
  "a login is used for the clone and stored nowhere, and without one nothing prompts",
  scenario(function* (bench) {
    const { workspace, project, outside } = bench
    withRepository(bench)
    project.git("update-server-info")
    script(outside, "bin/ask", `touch ${outside.at("asked")}`)
    outside.write({ "home/.gitconfig": "[credential]\nhelper = store\n[core]\naskPass = ask\n" })
    const accepted = ["me:pa$s 'word", "made-up-token:"].map((pair) => `Basic ${btoa(pair)}`)
    const source = yield* serveOnLoopback(({ url = "", headers }, response) =>
      Effect.sync(() => {
        const file = `.git${url.split("?")[0]}`
        if (!accepted.includes(headers.authorization ?? ""))
          response.writeHead(401, { "www-authenticate": "Basic" }).end()
        else if (project.has(file)) response.end(readFileSync(project.at(file)))
        else response.writeHead(404).end()
      }),
    )
    const clone = (callId: string, username?: string, password = "") =>
      workspace.clone({ callId, source, destination: callId, login: username ? { username, password } : undefined })

    expect(yield* refusal(clone("none"))).toContain("without asking")
    expect(yield* refusal(clone("wrong", "wrong-token"))).toMatch(/^(?!.*wrong-token).*Authentication failed/s)
    const { path } = yield* clone("right", "me", "pa$s 'word")
    expect(folderAt(path).git("remote", "get-url", "origin")).toBe(source)
    expect(JSON.stringify(folderAt(`${path}/.git`).contents())).not.toContain("pa$s")
    expect([outside.has("home/.git-credentials"), outside.has("asked")]).toEqual([false, false])
    expect((yield* clone("token", "made-up-token")).existed).toBe(false)
  }),
)

it.live(
  "a long refusal that repeats the password shows no part of it",
  scenario(function* ({ workspace }) {
    const password = "hunter".repeat(10)
    const source = yield* serveOnLoopback((_, response) =>
      Effect.sync(() => {
        response.writeHead(500, { "content-type": "text/plain" }).end(`${"x".repeat(960)}${password}\n`)
      }),
    )
    const login = { username: "someone", password }
    const said = yield* refusal(workspace.clone({ callId: "long", source, destination: "long", login }))
    expect(said).toContain("x•••")
    expect(said).not.toContain("hunter")
  }),
)
