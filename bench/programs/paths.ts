import { fileURLToPath } from "node:url"

/** Where one of these programs is once bundled: beside the rest of the benchmark. */
export const bundled = (name: "claude" | "library" | "probe") => fileURLToPath(new URL(`${name}.mjs`, import.meta.url))
