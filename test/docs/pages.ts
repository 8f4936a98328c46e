import { readdirSync, readFileSync } from "node:fs";

export const read = (path) => readFileSync(path, "utf8");
export const MANUAL = readdirSync("docs", { recursive: true })
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
export const PAGES = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md", ...MANUAL];
