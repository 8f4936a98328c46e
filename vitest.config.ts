import { defineConfig } from "vitest/config";

// Suites named *.web, *.ollama and *.postgres need a program that `make test` does not install.
const suite = process.env.SUITE;

export default defineConfig({
  test: {
    include: [suite ? `test/**/*.${suite}.test.ts` : "test/**/*.test.ts"],
    exclude: suite ? [] : ["test/**/*.{web,ollama,postgres}.test.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
