const OUTPUT_KEPT = 500

/** The last words of a tool's output, if it had any. */
export const outputTail = (output = ""): string | undefined =>
  output.trimEnd().slice(-OUTPUT_KEPT).trimStart() || undefined

/** The version in what `--version` printed. */
export const versionIn = (output: string): string | undefined => /\d+\.\d+\.\d+\S*/.exec(output)?.[0]
