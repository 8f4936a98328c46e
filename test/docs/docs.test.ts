import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { MANUAL, PAGES, read } from "./pages.js";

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
