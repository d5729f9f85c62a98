import { execFileSync } from "node:child_process"
import { join } from "node:path"
import { Effect } from "effect"
import type { Approval, HostBounds } from "../src/index.ts"
import { approval, scratch } from "./helpers.ts"

export const TOKEN = "made-up-token"

const LAYOUT = `
mkdir -p home/.untether home/dotfiles app/src app/data app/scripts app/empty
echo ${TOKEN} > home/dotfiles/bot.toml; ln -s ../dotfiles/bot.toml home/.untether/untether.toml
echo ${TOKEN} > home/.untether/untether.db; echo : > home/.bashrc
cd app; git init -qb main
printf 'data/\\n.env\\n' > .gitignore; echo a > src/a.ts; echo a > README.md; echo db > data/db; echo key > .env
echo : > scripts/check; chmod +x scripts/check; ln -s ../../scripts/check .git/hooks/pre-commit
ln -s ../home up; ln -s ../home/.untether/untether.toml notes; ln -s ../home/.bashrc rc; ln -s .git/hooks hooks
ln -s src code; ln -s ../home/dotfiles dots; ln -s loop loop; ln -s .claude/settings.json dangling
git add -A; git -c user.name=test -c user.email=test@example.com commit -qm start`

/** A home whose config is a link into its dotfiles, and a repository with ignored data and links in all directions. */
export const untidyHome = Effect.map(scratch, (root) => {
  const [home, cwd] = [join(root, "home"), join(root, "app")]
  const env = { PATH: process.env.PATH ?? "", HOME: home }
  const sh = (script: string, folder = cwd) =>
    execFileSync("bash", ["-ec", script], { cwd: folder, env, encoding: "utf8" })
  sh(LAYOUT, root)
  const guarded = [".untether", ".untether/untether.toml", ".untether/untether.db"].map((name) => join(home, name))
  const bounds: HostBounds = { level: "edits", cwd, guarded, home, env }
  return { root, home, cwd, sh, bounds }
})

export const on = (access: Approval["access"], ...paths: Array<string>): Approval => ({ ...approval, access, paths })
export const command = (subject: string): Approval => ({ ...approval, subject })
