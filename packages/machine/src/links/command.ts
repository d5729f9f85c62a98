import type { MachineAddress } from "../remote.ts"

const SSH_OPTIONS = [
  // Nobody is there to answer a prompt, and a host key is for the user alone to accept.
  "BatchMode=yes",
  "StrictHostKeyChecking=yes",
  "ConnectTimeout=10",
  "ServerAliveInterval=10",
  // What the user's config sets up for their own logins would fail, or stay behind, in this one.
  "ClearAllForwardings=yes",
  "ControlMaster=no",
  "PermitLocalCommand=no",
  "RemoteCommand=none",
  "LogLevel=ERROR",
]

/**
 * The command that runs `sh` there. All else goes to its input, so the user's login shell, whichever it is, parses
 * nothing of ours. With `ownConnection`, ssh does not go through a connection that the user has open.
 */
export const commandFor = ({ ssh, exec = [] }: MachineAddress, ownConnection: boolean): ReadonlyArray<string> => {
  if (ssh === undefined) return [...exec, "sh"]
  const options = [...SSH_OPTIONS, ...(ownConnection ? ["ControlPath=none"] : [])]
  return ["ssh", "-T", "-x", ...options.flatMap((option) => ["-o", option]), "--", ssh, "sh"]
}
