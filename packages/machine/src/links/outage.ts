// Why a machine cannot be reached, and what to do about it.
import { stripVTControlCharacters } from "node:util"
import { Data } from "effect"
import type { MachineAddress } from "../remote.ts"

export class Outage extends Data.TaggedError("Outage")<{
  readonly message: string
  /** `silent`: nothing answered. `refused`: the login was turned down. */
  readonly kind?: "silent" | "refused"
}> {}

const LONGEST_QUOTE = 240

/** The end of what another machine wrote, fit for one line of a message. */
export const lastWords = (text: string): string =>
  stripVTControlCharacters(text)
    .trim()
    .split(/\s*\n\s*/)
    .slice(-2)
    .join(" ")
    .replace(/[\p{Cc}\p{Cf}`]/gu, "")
    .slice(-LONGEST_QUOTE)
    .replace(/\.$/, "")

const byHand = ({ ssh, exec = [] }: MachineAddress) => (ssh === undefined ? `${exec[0]} …` : `ssh ${ssh}`)

export const noAnswer = (address: MachineAddress) =>
  new Outage({
    kind: "silent",
    message: `It does not answer. Check that it is awake and online, and that \`${byHand(address)}\` works.`,
  })

export const notStarted = ({ ssh, exec = [] }: MachineAddress, error: string) =>
  new Outage({
    message:
      ssh === undefined
        ? `\`${exec[0]}\` could not be started here (${error}). Install it, or correct \`exec\`.`
        : `\`ssh\` could not be started here (${error}). Install OpenSSH's client.`,
  })

export const noNode = ({ node }: MachineAddress, oldVersion: string) => {
  const found = oldVersion ? `Node there is ${lastWords(oldVersion)}, which is too old` : "Node was not found there"
  const fix = node === undefined ? "set `node` to its path" : "correct `node`"
  const where = "in the machine's table or with `untether machine add --node`"
  return new Outage({ message: `${found}. Install Node 20.19 or a current release there, or ${fix}, ${where}.` })
}

export const garbled = (fault: string) =>
  new Outage({
    message: `It sent something that is not untether's (${lastWords(fault)}). Check that its shell's start-up files leave nothing printing.`,
  })

const fromSsh = (host: string, stderr: string): Outage | undefined => {
  const login = `\`ssh ${host}\``
  if (/IDENTIFICATION HAS CHANGED|host key for .* has changed|REVOKED HOST KEY/i.test(stderr))
    return new Outage({
      message: `Its host key has changed, so this may be another machine. If you know why, run ${login} in a terminal and replace the old key as it says.`,
    })
  if (/Host key verification failed/i.test(stderr))
    return new Outage({
      message: `Its host key is not known. Run ${login} once in a terminal, check the fingerprint, and accept it.`,
    })
  if (/Permission denied \(|Too many authentication failures/i.test(stderr))
    return new Outage({
      kind: "refused",
      message: `It refused the login. ${login} must work with no password or passphrase: add your key with \`ssh-copy-id\`, or unlock it with \`ssh-add\`.`,
    })
  if (/Could not resolve hostname/i.test(stderr))
    return new Outage({
      message: "Its name was not found. Check the spelling, `~/.ssh/config`, and the network or VPN.",
    })
  if (/connect to host|timed out|not responding|Connection (closed|reset)|closed by remote|Broken pipe/i.test(stderr))
    return new Outage({
      message: `It cannot be reached (${lastWords(stderr)}). Check that it is awake and online, and that sshd is running.`,
    })
  return undefined
}

/** ssh's own failures end with this code. Any other is the far command's. */
const SSH_FAILED = 255

export interface CommandExit {
  readonly code: number | null
  readonly stderr: string
}

/** The command has ended. `stage` is how far it had come. */
export const ended = (address: MachineAddress, { code, stderr }: CommandExit, stage: "dialled" | "reached" | "up") => {
  const known = address.ssh !== undefined && code === SSH_FAILED ? fromSsh(address.ssh, stderr) : undefined
  const words = lastWords(stderr) || (code === null ? "it was killed" : `exit code ${code}`)
  const advice =
    address.ssh === undefined
      ? "Check that it is running, and that `exec` passes on its input, as `docker exec -i` does."
      : `Check that \`${byHand(address)} sh\` gives a shell.`
  const message = {
    dialled: `No shell started there (${words}). ${advice}`,
    reached: `The worker did not start there (${words}). Check that \`~/.untether\` is writable there, with room to spare.`,
    up: `The link was lost (${words}). It is being made again.`,
  }[stage]
  return known ?? new Outage({ message })
}
