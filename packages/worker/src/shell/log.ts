import { closeSync, openSync, writeFileSync } from "node:fs"
import { fileSize } from "@untether/core/text"
import { SHELL_LOG } from "@untether/machine"

/**
 * A command's output, in bounded memory and disk. Its start goes to a file as it comes. Its end is held in a ring, and
 * added to the file on closing.
 */
export class Log {
  /** All that was written, kept or not. */
  bytes = 0
  private inFile = 0
  private descriptor: number | undefined
  /** Pages that are never written to take no memory. */
  private readonly ring: Buffer

  /** Throws `EEXIST` if the file is there already. */
  constructor(
    path: string,
    private readonly cap: { readonly head: number; readonly tail: number } = SHELL_LOG,
  ) {
    this.descriptor = openSync(path, "wx", 0o600)
    this.ring = Buffer.allocUnsafeSlow(cap.tail)
  }

  write(chunk: Buffer): void {
    if (this.inFile === this.bytes && this.inFile < this.cap.head) {
      const part = chunk.subarray(0, this.cap.head - this.inFile)
      if (this.append(part)) this.inFile += part.length
    }
    const kept = chunk.subarray(-this.ring.length)
    const copied = kept.copy(this.ring, (this.bytes + chunk.length - kept.length) % this.ring.length)
    kept.copy(this.ring, 0, copied)
    this.bytes += chunk.length
  }

  /** The last bytes, also those that came after closing. */
  latest(most: number): Buffer {
    const size = Math.min(most, this.bytes, this.ring.length)
    const end = this.bytes % this.ring.length
    const wrapped = this.ring.subarray(this.ring.length - Math.max(0, size - end))
    return Buffer.concat([wrapped, this.ring.subarray(Math.max(0, end - size), end)])
  }

  close(): void {
    if (this.descriptor === undefined) return
    const rest = this.latest(this.bytes - this.inFile)
    const leftOut = this.bytes - this.inFile - rest.length
    if (leftOut > 0) this.append(Buffer.from(`\n[${fileSize(leftOut)} left out]\n`))
    this.append(rest)
    closeSync(this.descriptor)
    this.descriptor = undefined
  }

  /** A full disk costs the log, not the command. */
  private append(bytes: Buffer): boolean {
    if (this.descriptor === undefined) return false
    try {
      writeFileSync(this.descriptor, bytes)
      return true
    } catch {
      return false
    }
  }
}
