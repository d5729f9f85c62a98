const SIGNATURES = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
] as const

/** The type of a picture that can hold no script, judged by its bytes and never by its name. */
export const pictureType = (bytes: Uint8Array): string | undefined => {
  const start = Buffer.from(bytes.subarray(0, 12)).toString("hex")
  return SIGNATURES.find(([, signature]) => signature.test(start))?.[0]
}
