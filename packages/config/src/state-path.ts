import { join, parse } from "node:path"

/**
 * A file or folder of the bridge's state. It is named after the config file, so that two bots can share a folder, and
 * lies in `folder`, which is not the config's own when another transport runs beside the bot.
 */
export const statePath = (
  { path, folder }: { readonly path: string; readonly folder: string },
  suffix: string,
): string => join(folder, `${parse(path).name}${suffix}`)

/** Each transport but Telegram has its own database, lock and outgoing files, so that it can run beside the bot. */
export const stateFolder = (configFolder: string, transport: string): string =>
  transport === "telegram" ? configFolder : join(configFolder, `${transport}-state`)
