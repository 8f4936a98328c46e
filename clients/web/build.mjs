// Bundles the page into dist/web, which `zerogym serve` serves.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const here = fileURLToPath(new URL(".", import.meta.url));
const { metafile } = await build({
  absWorkingDir: here,
  entryPoints: [
    { in: "main.tsx", out: "app" },
    { in: "styles/index.css", out: "app" },
    "index.html",
    "icon.svg",
  ],
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "file" },
  assetNames: "[name]",
  outdir: "../../dist/web",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  metafile: true,
  logLevel: "warning",
});

// The licences of the packages in the bundle ask to travel with it.
const packages = Object.keys(metafile.inputs).flatMap(
  (input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [],
);
const licences = [...new Set(packages)].sort().flatMap((folder) =>
  readdirSync(join(here, folder))
    .filter((name) => /^licen[cs]e/i.test(name))
    .map((name) => `${basename(folder)}\n\n${readFileSync(join(here, folder, name), "utf8")}`),
);
writeFileSync(join(here, "../../dist/web/licences.txt"), licences.join("\n\n"));
