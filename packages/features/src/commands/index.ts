import type { Command } from "@untether/bridge/api"
import { away } from "../desk/away.ts"
import { cancel } from "./cancel.ts"
import { config } from "./config.ts"
import { continueLatest } from "./continue.ts"
import { ctx } from "./ctx.ts"
import { queue, steer } from "./follow-up.ts"
import { health } from "./health.ts"
import { help, start } from "./help.ts"
import { machines } from "./machines.ts"
import { startAnew } from "./new.ts"
import { planmode, trigger } from "./older-names.ts"
import { ping } from "./ping.ts"
import { restart } from "./restart.ts"
import { settingCommands } from "./setting.ts"
import { status } from "./status.ts"
import { topic } from "./topic.ts"

/** In the order of the menu. */
export const COMMANDS: ReadonlyArray<Command> = [
  startAnew,
  cancel,
  status,
  steer,
  queue,
  continueLatest,
  away,
  config,
  ...settingCommands,
  planmode,
  ctx,
  topic,
  ping,
  health,
  machines,
  restart,
  help,
  start,
  trigger,
]
