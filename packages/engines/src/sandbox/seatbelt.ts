// The sandbox on macOS, with the profile that Anthropic's sandbox runtime writes.
import { join } from "node:path"
import { CONTROL_NAMES, isInside } from "@untether/core"
import { Effect } from "effect"
import type { Backend } from "./backend.ts"

/** Only the profile's module: the package's entry point also loads proxies and a certificate authority. */
export const loadSeatbelt = () => import("@anthropic-ai/sandbox-runtime/dist/sandbox/macos-sandbox-utils.js")

const DEVICES = ["/dev/stdout", "/dev/stderr", "/dev/null", "/dev/tty", "/dev/fd", "/dev/dtracehelper"]

export const seatbelt: Backend = Effect.fnUntraced(function* () {
  const { wrapCommandWithSandboxMacOS } = yield* Effect.promise(loadSeatbelt)
  return {
    advice: "macOS does not start one sandbox inside another, so run untether outside any.",
    launcher: Effect.fnUntraced(function* ({ project, home, writable, hidden, readOnly }) {
      const patternLike = [project, ...writable, ...hidden, ...readOnly].find((path) => /[*?[\]]/.test(path))
      if (patternLike) return yield* Effect.fail(`the sandbox would take \`${patternLike}\` for a pattern`)
      // Only an allowance can be narrowed here, so a temporary folder that holds the home folder is left out.
      const temporary = writable.filter((folder) => !isInside(folder, home))
      const controlFiles = CONTROL_NAMES.flatMap((name) => [join(project, name), join(project, "**", name)])
      const wrapped = wrapCommandWithSandboxMacOS({
        command: 'exec "$@"',
        binShell: "/bin/sh",
        needsNetworkRestriction: true,
        allowLocalBinding: true,
        allowPty: true,
        readConfig: {
          denyOnly: [...hidden],
          allowWithinDeny: hidden.some((path) => isInside(path, project)) ? [project] : [],
        },
        writeConfig: {
          allowOnly: [project, ...temporary, ...DEVICES],
          denyWithinAllow: [...hidden, ...readOnly].filter((path) => !isInside(path, project)).concat(controlFiles),
        },
      })
      return `/usr/bin/${wrapped} sandbox`
    }),
  }
})
