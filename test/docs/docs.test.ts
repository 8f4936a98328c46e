import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, test } from "vitest";
import { GYM_SETTINGS, SERVE_SETTINGS } from "../../clients/cli/options/server.js";
import { scratchFolder } from "../scratch.js";
import { testServer } from "../server.js";

const read = (path) => readFileSync(path, "utf8");
const PAGES = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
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

test("every link and make target in the docs exists, and the README lists every page", () => {
  const targets = [...read("Makefile").matchAll(/^([a-z-]+):/gm)].map(([, name]) => name);
  for (const page of PAGES) {
    const prose = read(page).replace(/^```.*?^```$/gms, "");
    for (const [, link] of prose.matchAll(/\]\((?!https?:)([^)#]+)[^)]*\)/g)) {
      expect(existsSync(resolve(dirname(page), link)), `${page} links to ${link}`).toBe(true);
    }
    for (const [, target] of read(page).matchAll(/(?:^|`)make ([a-z-]+)/gm))
      expect(targets, page).toContain(target);
    if (page !== "README.md") expect(read("README.md")).toContain(`(${page})`);
  }
});

test("the docs name every setting and every error code", () => {
  for (const { flags } of [...SERVE_SETTINGS, ...GYM_SETTINGS]) {
    expect(read("docs/operating.md")).toContain(flags.split(" ")[0]);
  }
  for (const [, code] of read("envs/core/errors.ts").matchAll(/^ {2}([A-Z_]+): (?:true|false)/gm)) {
    expect(read("docs/protocol.md")).toContain(`\`${code}\``);
  }
});
