/** In the order of `--help`. */
export const COMMAND_NAMES = [
  "run",
  "status",
  "notify",
  "init",
  "machine",
  "config",
  "doctor",
  "chat-id",
  "desk",
  "service",
  "restart",
  "worker",
  "plugins",
  "completions",
] as const

/** An engine that has one of these ids keeps `untether <id>`. */
export const YIELDING_NAMES: ReadonlyArray<string> = ["status", "notify", "machine", "desk"]
