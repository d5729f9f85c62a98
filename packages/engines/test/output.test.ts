import { expect, it } from "@effect/vitest"
import { commandOutput } from "../src/output.ts"

it.each([
  ["  indented\n\n", "  indented"],
  ["\n", undefined],
  ["1 \n2            \n3", "1 \n2\n3"],
  ["(no output)", undefined],
  [`${"a".repeat(3000)}${"z".repeat(7000)}`, `${"a".repeat(2000)}\n[2000 characters left out]\n${"z".repeat(6000)}`],
])("a command keeps the start and end of its output: %#", (written, kept) => expect(commandOutput(written)).toBe(kept))
