import { defineConfig } from "vitest/config"

export default defineConfig({
  test: {
    maxWorkers: "100%",
    silent: "passed-only",
    coverage: {
      provider: "v8",
      include: ["packages/*/src/**/*.ts"],
      // It runs only with real agent CLIs, or in the benchmark.
      exclude: ["packages/testkit/src/live/**"],
      reporter: ["text-summary", "html"],
      thresholds: { lines: 80, statements: 80, functions: 80, branches: 80 },
    },
  },
})
