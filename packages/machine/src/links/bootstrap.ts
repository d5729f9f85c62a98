// The script that `sh` runs on the other machine. It finds Node, which receives the bundle if need be, and runs it.
// Each step reports on a line that starts with the marker, since a shell's start-up files may print anything.
import { quote } from "shlex"
import type { RelayOptions } from "../wire/relay-protocol.ts"
import type { Bundle } from "./bundle.ts"

/** Where version managers and installers put Node, which a non-interactive login seldom has on its PATH. */
const USUAL_PLACES = `
  /opt/homebrew/bin /usr/local/bin /usr/bin /snap/bin /home/linuxbrew/.linuxbrew/bin /run/current-system/sw/bin
  "$HOME"/.local/bin "$HOME"/.nix-profile/bin "$HOME"/.volta/tools/image/node/*/bin "$HOME"/n/bin
  "\${NVM_DIR:-$HOME/.nvm}"/versions/node/*/bin "$HOME"/.local/share/nvm/*/bin "$HOME"/.nodenv/versions/*/bin
  "$HOME"/.local/share/fnm/node-versions/*/installation/bin "$HOME"/.local/share/mise/installs/node/*/bin
  "$HOME"/.asdf/installs/nodejs/*/bin`.replace(/\s+/g, " ")

/** Shell patterns for what is before 20.19, as for the bridge, and for later lines' releases that lack its APIs. */
const TOO_OLD = "v?.* | v1?.* | v20.?.* | v20.1[0-8].* | v21.* | v22.[01].*"

/** A file that is there is checked too, so that a damaged one is replaced. */
const LOADER = `
const fs = require("fs"), { join } = require("path")
const [hash, size, options] = process.argv.slice(1)
const folder = join(require("os").homedir(), ".untether", "remote"), file = join(folder, "worker-" + hash + ".mjs")
const isSound = (bytes) => require("crypto").createHash("sha256").update(bytes).digest("hex") === hash
const receive = () => new Promise((resolve) => {
  const chunks = []
  let held = 0
  const take = (chunk) => {
    chunks.push(chunk)
    if ((held += chunk.length) < size) return
    process.stdin.off("data", take).pause()
    resolve(Buffer.concat(chunks))
  }
  process.stdin.on("data", take)
  console.log("\\n" + JSON.parse(options).marker + " send")
})
const start = async () => {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 })
  fs.chmodSync(folder, 0o700)
  if (!fs.existsSync(file) || !isSound(fs.readFileSync(file))) {
    const bytes = require("zlib").gunzipSync(await receive()), draft = file + "." + process.pid
    if (!isSound(bytes)) throw new Error("The worker was damaged on the way.")
    fs.writeFileSync(draft, bytes, { mode: 0o600 })
    fs.renameSync(draft, file)
  }
  process.execArgv = []
  process.argv = [process.execPath, file, "relay", options]
  await import(require("url").pathToFileURL(file))
}
start().catch((error) => {
  console.error(error.message)
  process.exit(1)
})`

/** The last resort, as it is slow. csh takes `-l` only by itself, so that way the command goes to its input. */
const ASK_LOGIN_SHELL = `
  [ -n "$SHELL" ] && {
    where='echo; /bin/sh -c "command -v node"'
    echo "$where" | "$SHELL" -l
    "$SHELL" -i -c "$where" </dev/null
  } 2>/dev/null`

const SEARCH = `
  try "$(command -v node)"
  for folder in ${USUAL_PLACES}; do try "$folder/node"; done
  set -f
  IFS='
'
  for line in $(${ASK_LOGIN_SHELL}); do case $line in /*/node) try "$line" ;; esac; done`

const tryNamed = (node: string) =>
  `try "$(command -v ${node.startsWith("~/") ? `"$HOME"/${quote(node.slice(2))}` : `-- ${quote(node)}`})"`

/** It is one compound command, so `sh` has read all of it before the bundle or a frame follows on the same input. */
export const bootstrap = (bundle: Bundle, options: RelayOptions, node: string | undefined): string => {
  const args = [LOADER, bundle.hash, String(bundle.gzipped.length), JSON.stringify(options)].map(quote).join(" ")
  return `{
  say() { printf '\\n%s %s\\n' ${quote(options.marker)} "$*"; }
  try() {
    [ -x "$1" ] || return
    version=$("$1" --version 2>/dev/null </dev/null)
    case $version in
      ${TOO_OLD}) old=$version ;;
      v[0-9]*) exec "$1" -e ${args} ;;
    esac
  }
  old=
  say reached
  ${node === undefined ? SEARCH : tryNamed(node)}
  say no-node "$old"
  exit 1
}
`
}
