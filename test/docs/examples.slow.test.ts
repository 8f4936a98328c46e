import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, test } from "vitest";
import { scratchFolder } from "../scratch.js";
import { testServer } from "../server.js";
import { PAGES, read } from "./pages.js";

const RUNNERS = {
  sh: ["example.sh", "bash", "-euo", "pipefail"],
  python: ["example.py", "python"],
  js: ["example.mjs", "node"],
};
const examples = PAGES.flatMap((page) =>
  [...read(page).matchAll(/^<!-- run -->\n+```(\w+)\n(.*?)^```$/gms)].map(([, language, code], index) => ({
    name: `${page}, example ${index + 1}`,
    language,
    code,
  })),
);

let server;
beforeAll(async () => {
  server = await testServer();
});
afterAll(() => server.close());

// One after another, they would keep one core busy long after all other tests have ended.
test.concurrent.for(examples)("a marked example runs: $name", async ({ language, code }, context) => {
  const folder = scratchFolder(context.onTestFinished);
  const [file, program, ...flags] = RUNNERS[language];
  mkdirSync(`${folder}/node_modules/.bin`, { recursive: true });
  symlinkSync(resolve("."), `${folder}/node_modules/zerogym`);
  const launcher = `#!/bin/sh\nexec node "${resolve("dist/clients/cli/main.js")}" "$@"\n`;
  writeFileSync(`${folder}/node_modules/.bin/zerogym`, launcher, { mode: 0o755 });
  writeFileSync(`${folder}/${file}`, code);
  const env = {
    ...process.env,
    PATH: `${folder}/node_modules/.bin:${resolve(".venv/bin")}:${process.env.PATH}`,
    XDG_DATA_HOME: folder,
    ZEROGYM_ADDRESS: server.grpcAddress,
    ZEROGYM_URL: server.url,
  };
  await context
    .expect(promisify(execFile)(program, [...flags, file], { cwd: folder, env }))
    .resolves.toBeDefined();
});
