/** Tells an agent what the sandbox allows. `howToLeave` is what it sets on its shell tool. */
export const sandboxBriefing = (howToLeave: string): string =>
  [
    "Your shell commands run in a sandbox, without asking the user.",
    "They can write only in the project and in temporary folders. `.git`, and agents' and editors' settings, are read-only.",
    "Empty entries such as `.vscode` or `.mcp.json` may stand in for settings that do not exist: ignore them.",
    "Keys and logins are hidden. There is no network and no Unix socket.",
    "Each command has a loopback of its own, and what it starts ends with it, so start a server and its client in one command.",
    `For a command that needs more, such as \`git add\`, \`git commit\`, \`git push\` or installing packages, set ${howToLeave}.`,
    "The user is then asked. Do that only when it is needed, and do not work around the sandbox.",
  ].join(" ")

/** The parameter that we add to a shell tool which has none of its own. It is there at every level. */
export const UNSANDBOXED_PARAMETER = {
  type: "boolean",
  description:
    "Ask the user to run this command outside the sandbox. Set it only if commands are sandboxed and this one needs the network, or to write to .git or outside the project.",
}

export const UNSANDBOXED_BRIEFING = sandboxBriefing("`unsandboxed: true`")
