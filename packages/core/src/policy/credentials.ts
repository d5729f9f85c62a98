import { join, resolve } from "node:path"
import { Effect } from "effect"
import { existing } from "../disk.ts"
import { xdgFolders } from "../environment.ts"
import { pathFrom } from "../paths.ts"
import { wordsOf } from "../text.ts"
import { type Bounds, namesOf, type Places } from "./bounds.ts"

const IN_HOME = wordsOf(`
  .ssh .gnupg .aws .azure .kube .docker/config.json .netrc .git-credentials .npmrc .pypirc .pgpass .vault-token
  .password-store .cargo/credentials .cargo/credentials.toml .gem/credentials .terraform.d/credentials.tfrc.json
  Library/Keychains`)
const IN_CONFIG = wordsOf("gh gcloud glab-cli op git/credentials rclone sops github-copilot")
const IN_DATA = wordsOf("keyrings opencode/auth.json amp/secrets.json")

/** Where keys and logins are usually kept, the engines' own among them. */
const usualCredentials = ({ home, env }: Places) => {
  const { config, data, cache } = xdgFolders(env, home)
  return [
    ...IN_HOME.map((name) => join(home, name)),
    ...IN_CONFIG.map((name) => join(config, name)),
    ...IN_DATA.map((name) => join(data, name)),
    join(env.CLAUDE_CONFIG_DIR || join(home, ".claude"), ".credentials.json"),
    join(env.CODEX_HOME || join(home, ".codex"), "auth.json"),
    join(env.PI_CODING_AGENT_DIR || join(home, ".pi/agent"), "auth.json"),
    join(env.GEMINI_CLI_HOME || home, ".gemini/oauth_creds.json"),
    // Snapshots hold copies of ignored files, such as a `.env`, from every project.
    join(cache, "untether/snapshots"),
    ...(env.GOOGLE_APPLICATION_CREDENTIALS ? [env.GOOGLE_APPLICATION_CREDENTIALS] : []),
  ]
}

/** What the `sandbox` level keeps from the agent besides the private paths, under every name. Other levels keep nothing. */
export const credentialsOf = Effect.fnUntraced(function* ({ level, hidden = [] }: Bounds, places: Places) {
  if (level !== "sandbox") return []
  // A variable moves where a program looks, but leaves behind what it had stored.
  const usual = [...usualCredentials(places), ...usualCredentials({ ...places, env: {} })]
  const paths = [...usual, ...hidden].map((path) => pathFrom(places.project, path, places.home))
  const found = yield* existing(paths.map((path) => resolve(path)))
  return [...new Set((yield* Effect.forEach(found, namesOf)).flat())]
})
