import { defineConfig } from "vitest/config";

// Suites named *.web, *.ollama and *.postgres need a program that `make test` does not install.
// Those named *.slow would take it past six minutes.
const suite = process.env.SUITE;

export default defineConfig({
  test: {
    include: [suite ? `test/**/*.${suite}.test.ts` : "test/**/*.test.ts"],
    exclude: suite ? [] : ["test/**/*.{web,ollama,postgres,slow}.test.ts"],
    // Most tests wait on a server or a sandbox for part of their time.
    maxWorkers: suite === "ollama" || suite === "postgres" ? 1 : "100%",
    // Importing the server anew for each file would take a seventh of the time.
    isolate: Boolean(suite),
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
