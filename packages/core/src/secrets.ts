import type { Variables } from "./environment.ts"

const SECRET_NAME = /token|secret|passw|passphrase|credential|authorization|cookie|(^|[_-]|api)key$/i
const PLACE_NAME = /(FILE|DIR|PATH|CREDENTIALS)$/i

/** Whether the name of a variable or a config key suggests a secret. */
export const namesSecret = (name: string): boolean => SECRET_NAME.test(name)

/**
 * The values of the variables with such names. A path, as in `GOOGLE_APPLICATION_CREDENTIALS`, only says where a secret
 * is. A slash alone does not make one, since a key in base64 can start with it.
 */
export const secretVariables = (env: Variables): Array<string> =>
  Object.entries(env).flatMap(([name, value]) =>
    value && namesSecret(name) && !(PLACE_NAME.test(name) && value.startsWith("/")) ? value : [],
  )
