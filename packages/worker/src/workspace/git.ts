import { isUtf8 } from "node:buffer"
import { spawn } from "node:child_process"
import { existsSync, realpathSync } from "node:fs"
import { dirname, join } from "node:path"
import { engineEnvironment } from "@untether/core"
import { clip } from "@untether/core/text"
import { type WorkspaceError, workspaceError } from "@untether/machine"
import { Effect } from "effect"
import { decodePath, encodePath } from "./names.ts"

export interface GitOptions {
  readonly env?: Readonly<Record<string, string>>
  readonly config?: Readonly<Record<string, string>>
  readonly input?: string | Buffer
  /** Exit codes that are answers rather than failures. */
  readonly accept?: ReadonlyArray<number>
  /** Git is stopped once it has written more than this. */
  readonly mostBytes?: number
}

export type Git = (args: ReadonlyArray<string>, options?: GitOptions) => Effect.Effect<Buffer, WorkspaceError>

/** An agent may have written the repository's settings and hooks, and we run outside its sandbox. */
const RUN_NOTHING = { "core.fsmonitor": "false", "core.hooksPath": "/dev/null" }

/** Allowing no protocol keeps a partial clone from fetching, which can run a configured command. */
export const NO_FETCHING = { GIT_ALLOW_PROTOCOL: "" }

/** Settings as the variables that git reads them from. */
export const configVariables = (config: Readonly<Record<string, string>>): Record<string, string> =>
  Object.fromEntries([
    ["GIT_CONFIG_COUNT", String(Object.keys(config).length)],
    ...Object.entries(config).flatMap(([key, value], at) => [
      [`GIT_CONFIG_KEY_${at}`, key],
      [`GIT_CONFIG_VALUE_${at}`, value],
    ]),
  ])

const environment = ({ env, config }: GitOptions) => ({
  ...engineEnvironment(process.env),
  LC_ALL: "C",
  GIT_OPTIONAL_LOCKS: "0",
  GIT_TERMINAL_PROMPT: "0",
  ...configVariables({ ...RUN_NOTHING, ...config }),
  ...env,
})

const noRepository = (cwd: string) =>
  workspaceError("not-a-repository", `\`${cwd}\` is not in a git repository. Run \`git init\` there first.`)

const hasGitAbove = (folder: string): boolean =>
  existsSync(join(folder, ".git")) || (dirname(folder) !== folder && hasGitAbove(dirname(folder)))

/** Fails as git would outside a repository, without the cost of starting it. */
export const requireRepository = (cwd: string) =>
  Effect.suspend(() => (!existsSync(cwd) || hasGitAbove(realpathSync(cwd)) ? Effect.void : noRepository(cwd)))

const refusal = (cwd: string, command: string | undefined, stderr: string) =>
  /^fatal: not a git repository/m.test(stderr)
    ? noRepository(cwd)
    : workspaceError("failed", `\`git ${command}\` failed:\n${clip(stderr.trim(), 1000)}`)

export const noDirectory = (path: string) =>
  workspaceError("missing", `\`${path}\` is not a directory. Create it, or correct the project's \`path\`.`)

const notStarted = (cwd: string, error: Error) =>
  existsSync(cwd)
    ? workspaceError("failed", `\`git\` could not be started (${error.message}). Check that it is installed.`)
    : noDirectory(cwd)

const merged = (shared: GitOptions, own: GitOptions = {}): GitOptions => ({
  ...shared,
  ...own,
  env: { ...shared.env, ...own.env },
  config: { ...shared.config, ...own.config },
})

export const withOptions =
  (git: Git, shared: GitOptions): Git =>
  (args, own) =>
    git(args, merged(shared, own))

/** Runs git in `cwd` for its output. Interrupting waits for it to exit, so that it leaves no lock behind. */
export const gitIn =
  (cwd: string, shared: GitOptions = {}): Git =>
  (args, own) =>
    Effect.async((resume) => {
      const options = merged(shared, own)
      const { input, accept = [], mostBytes = Number.POSITIVE_INFINITY } = options
      const child = spawn("git", args, { cwd, env: environment(options) })
      const closed = new Promise((done) => child.once("close", done))
      const chunks: Array<Buffer> = []
      let size = 0
      let stderr = ""
      child.once("error", (error) => resume(notStarted(cwd, error)))
      child.once("close", (code) => {
        const answered = code === 0 || size > mostBytes || (code !== null && accept.includes(code))
        // The child's handles keep this closure until a full collection, so nothing in it may hold the output.
        const output = Effect.sync(() => Buffer.concat(chunks.splice(0)))
        resume(answered ? output : refusal(cwd, args[0], stderr))
      })
      child.stdout.on("data", (chunk: Buffer) => {
        chunks.push(chunk)
        size += chunk.length
        if (size > mostBytes) child.kill()
      })
      child.stderr.setEncoding("utf8").on("data", (text: string) => {
        stderr = (stderr + text).slice(-4000)
      })
      child.stdin.on("error", () => {}).end(input)
      return Effect.promise(() => {
        child.kill()
        return closed
      })
    })

export const line = (output: Buffer): string => output.toString().replace(/\n$/, "")

/** One line of output, where exit code 1 means that there is none. */
export const ask = (git: Git, ...args: ReadonlyArray<string>) => Effect.map(git(args, { accept: [1] }), line)

/** The fields of `-z` output. */
export const fields = (output: Buffer): Array<string> => {
  if (isUtf8(output)) return output.toString().split("\0").slice(0, -1)
  const raw = output.toString("latin1").split("\0").slice(0, -1)
  return raw.map((field) => decodePath(Buffer.from(field, "latin1")))
}

/** The path in a row of `ls-files --stage`. */
export const pathInRow = (row: string): string => row.slice(row.indexOf("\t") + 1)

const NUL = Buffer.of(0)

export const terminated = (values: ReadonlyArray<string>): Buffer =>
  Buffer.concat(values.flatMap((value) => [encodePath(value), NUL]))

/** Where one of the repository's own files, such as `index`, is for this worktree. */
export const gitPath = (git: Git, name: string) =>
  Effect.map(git(["rev-parse", "--path-format=absolute", "--git-path", name]), line)
