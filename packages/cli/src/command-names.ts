/** In the order of `--help`. */
export const COMMAND_NAMES = [
  "run",
  "init",
  "config",
  "doctor",
  "chat-id",
  "service",
  "restart",
  "worker",
  "plugins",
  "completions",
] as const
