import { type Environment, getValue, locateConfig } from "@untether/config"

/** What `config get` prints. It has its own file so that it loads without Effect's runtime. */
export const configValue = (env: Environment, key: string, configPath?: string) =>
  getValue(locateConfig(env, configPath).path, key)
