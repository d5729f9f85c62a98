import { userInfo } from "node:os"
import * as Prompt from "@effect/cli/Prompt"
import { Effect } from "effect"
import { print, Shell, warn } from "../shell.ts"
import { attempt } from "./manager.ts"

const loginctl = (...args: ReadonlyArray<string>) =>
  Effect.orElseSucceed(attempt("loginctl", ...args), () => ({ ok: false, stdout: "" }))

/** Unless a user lingers, systemd stops their services at the last logout, and starts none at boot. */
export const offerLingering = Effect.gen(function* () {
  const { username } = userInfo()
  if ((yield* loginctl("show-user", username, "--property=Linger")).stdout.trim() === "Linger=yes") return
  const message = "Keep it running after you log out, and start it at boot?"
  const wanted = (yield* Shell).interactive && (yield* Prompt.confirm({ message, initial: true }))
  if (wanted && (yield* loginctl("--no-ask-password", "enable-linger", username)).ok)
    return yield* print("Lingering is on. `loginctl disable-linger` turns it off.")
  yield* warn(
    `It will stop when you log out. To keep it running: \`${wanted ? "sudo " : ""}loginctl enable-linger ${username}\`.`,
  )
})
