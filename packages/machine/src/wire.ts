/** `@untether/machine/wire`: what the two ends of a worker's socket share. */

export { callNamed } from "./wire/by-name.ts"
export * from "./wire/folder.ts"
export * from "./wire/protocol.ts"
export * from "./wire/rpc.ts"
export * from "./wire/socket.ts"
