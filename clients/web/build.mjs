// Bundles the page into dist/web, which `zerogym serve` serves.

import { fileURLToPath } from "node:url";
import { build } from "esbuild";

await build({
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  entryPoints: [
    { in: "main.tsx", out: "app" },
    { in: "styles/index.css", out: "app" },
    "index.html",
    "icon.svg",
  ],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "../../dist/web",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  logLevel: "warning",
});
