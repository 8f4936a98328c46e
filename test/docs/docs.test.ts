import { execFile } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { promisify } from "node:util";
import { globSync } from "tinyglobby";
import { afterAll, beforeAll, expect, test } from "vitest";
import { scratchFolder } from "../scratch.js";
import { testServer } from "../server.js";

const read = (path) => readFileSync(path, "utf8");
const MANUAL = readdirSync("docs", { recursive: true })
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
const PAGES = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", ...MANUAL];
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

const proseOf = (page) => read(page).replace(/^```.*?^```$/gms, "");
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every link and make target in the docs exists", () => {
  const targets = [...read("Makefile").matchAll(/^([a-z-]+):/gm)].map(([, name]) => name);
  for (const page of PAGES) {
    for (const [, file, anchor] of proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const linked = file ? resolve(dirname(page), file) : page;
      expect(existsSync(linked), `${page} links to ${file}`).toBe(true);
      if (anchor) expect(anchorsOf(linked), `${page} links to ${file}`).toContain(anchor);
    }
    // The changelog names targets that are gone.
    if (page === "CHANGELOG.md") continue;
    for (const [, target] of read(page).matchAll(/(?:^|`)make ([a-z-]+)/gm))
      expect(targets, page).toContain(target);
  }
});

test("the README lists every page", () => {
  expect(MANUAL.filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
});

test("every page that the source names exists", () => {
  const files = globSync(
    "{envs,server,clients,proto,examples,deploy,benchmarks}/**/*.{ts,tsx,py,proto,yaml}",
  );
  const named = files.flatMap((file) => read(file).match(/(?<![\w/])docs\/[\w/-]+\.md/g) ?? []);
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter((page) => !MANUAL.includes(page))).toEqual([]);
});

test("the page on the protocol names every error code", () => {
  for (const [, code] of read("envs/core/errors.ts").matchAll(/^ {2}([A-Z_]+): (?:true|false)/gm)) {
    expect(read("docs/reference/protocol.md")).toContain(`\`${code}\``);
  }
});
