// A file's name is bytes, which need not be UTF-8. In a name that is not, each byte above 127 is written as a NUL and
// two hex digits. No real name holds a NUL, and the string survives JSON.
import { isUtf8 } from "node:buffer"

const decodeSegment = (latin1: string) => {
  const bytes = Buffer.from(latin1, "latin1")
  return isUtf8(bytes)
    ? bytes.toString()
    : latin1.replace(/[\x80-\xff]/g, (byte) => `\0${byte.charCodeAt(0).toString(16)}`)
}

export const decodePath = (bytes: Buffer): string =>
  isUtf8(bytes) ? bytes.toString() : bytes.toString("latin1").split("/").map(decodeSegment).join("/")

export const encodePath = (path: string): Buffer =>
  Buffer.concat(path.split(/\0(..)/).map((part, index) => Buffer.from(part, index % 2 ? "hex" : "utf8")))

/** A path as `node:fs` takes it. */
export const native = (path: string): string | Buffer => (path.includes("\0") ? encodePath(path) : path)

/** `a/b/c` and `a/b/c/` both give `a` and `a/b`. */
export const leadingFolders = (path: string): Array<string> =>
  Array.from(path.matchAll(/\/(?=.)/gs), ({ index }) => path.slice(0, index))
