// Why Codex may have to ask before every command. Each is the end of a sentence.
export const OWN_PROFILE =
  "your Codex config chooses a permission profile of its own, which untether would have to replace"
export const NO_HOOK = "its hooks are turned off, or `extra_args` or your profile sets `hooks`"
export const NO_SANDBOX = "its sandbox does not start on this machine. On Linux it needs user namespaces"
export const TOO_OLD = "this version has no permission profiles, or no network proxy. Update Codex"
export const STILL_LOADED = "a background command has kept this session loaded since it was at another level"

export const unconfinedWarning = (unconfinedReason: string) =>
  `Codex will ask before every command, as it cannot be kept from the bot token and from agents' settings here: ${unconfinedReason}.`

export const cannotSandbox = (reason: string) =>
  `Codex cannot run at the sandbox level, because ${reason}. Put that right, or choose another level.`
