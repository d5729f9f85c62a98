// A network namespace does not cover Unix sockets in the file system, or a virtual machine's sockets to its host, and
// any daemon behind one is a way out. This seccomp filter, in classic BPF, closes them.

/** `audit` is from <linux/audit.h>, and the rest are system call numbers. */
const ARCHITECTURES: Partial<Record<string, { audit: number; socket: number; socketpair: number; keyctl: number }>> = {
  x64: { audit: 0xc000003e, socket: 41, socketpair: 53, keyctl: 250 },
  arm64: { audit: 0xc00000b7, socket: 198, socketpair: 199, keyctl: 219 },
}
const IO_URING_SETUP = 425
/** The same calls have other numbers from here up. */
const X32_CALLS = 0x40000000
const [AF_INET, AF_INET6, AF_NETLINK] = [2, 10, 16]
const [SOCK_STREAM, SOCK_SEQPACKET, SOCK_TYPE_MASK] = [1, 5, 0xf]

/** Offsets in `struct seccomp_data`, on a little-endian machine. */
const FIELD = { call: 0, architecture: 4, firstArgument: 16, secondArgument: 24 }

type Instruction = readonly [code: number, operand: number, skipIfTrue?: number, skipIfFalse?: number]
type Block = ReadonlyArray<Instruction>

const load = (offset: number): Instruction => [0x20, offset]
const mask = (bits: number): Instruction => [0x54, bits]
const ALLOW: Instruction = [0x06, 0x7fff0000]
const EPERM: Instruction = [0x06, 0x00050001]
const ifEqual = (value: number, ...then: Block): Block => [[0x15, value, 0, then.length], ...then]
const unlessEqual = (value: number, ...then: Block): Block => [[0x15, value, then.length, 0], ...then]
const ifAtLeast = (value: number, ...then: Block): Block => [[0x35, value, 0, then.length], ...then]
const allowOnly = (...values: ReadonlyArray<number>): Block => [
  ...values.flatMap((each) => ifEqual(each, ALLOW)),
  EPERM,
]

/** The filter as `bwrap --seccomp` reads it, or nothing for a processor whose numbers we do not have. */
export const seccompFilter = (architecture: string): Buffer | undefined => {
  const numbers = ARCHITECTURES[architecture]
  if (!numbers) return undefined
  const program = [
    load(FIELD.architecture),
    ...unlessEqual(numbers.audit, EPERM),
    load(FIELD.call),
    ...ifAtLeast(X32_CALLS, EPERM),
    // io_uring can open a socket without `socket`, and the kernel's keyrings hold logins.
    ...ifEqual(IO_URING_SETUP, EPERM),
    ...ifEqual(numbers.keyctl, EPERM),
    ...ifEqual(numbers.socket, load(FIELD.firstArgument), ...allowOnly(AF_INET, AF_INET6, AF_NETLINK)),
    // Child processes talk over pairs. One end of a datagram pair could still send to any path.
    ...ifEqual(
      numbers.socketpair,
      load(FIELD.secondArgument),
      mask(SOCK_TYPE_MASK),
      ...allowOnly(SOCK_STREAM, SOCK_SEQPACKET),
    ),
    ALLOW,
  ]
  const bytes = Buffer.alloc(program.length * 8)
  program.forEach(([code, operand, skipIfTrue = 0, skipIfFalse = 0], index) => {
    bytes.writeUInt16LE(code, index * 8)
    bytes.set([skipIfTrue, skipIfFalse], index * 8 + 2)
    bytes.writeUInt32LE(operand, index * 8 + 4)
  })
  return bytes
}
