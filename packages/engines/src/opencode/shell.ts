/**
 * OpenCode's shell at every level, since one process serves them all. Rewriting a command instead would keep the user's
 * deny rules from matching it. The plugin sets both variables, and the first is empty outside the sandbox.
 */
export const SHELL = `#!/bin/sh
shell=\${UNTETHER_SHELL:-bash} launcher=$UNTETHER_SANDBOX
unset UNTETHER_SHELL UNTETHER_SANDBOX
eval "exec $launcher"' "$shell" "$@"'
`
