import { resolve } from "node:path";
import { test } from "vitest";
import { choose, field, press, result, serve, shows, steps, visit } from "./browser.js";

test("an environment written in Python is played with its options and tools", async () => {
  const server = await serve({
    load: ["clients/python/tests/authoring/probes.py"],
    hosts: { python: resolve(".venv/bin/python") },
  });
  const page = await visit(`${server.url}/#/play`);
  await field(page, "Environment").selectOption("probe");
  await field(page, "Start").fill("40");
  await press(page, "Start episode");
  await choose(page, "Use tool");
  await field(page, "Tool").selectOption("add");
  await field(page, "Amount").fill("2");
  await press(page, "Take step");
  await shows(steps(page).nth(0), /Output .*42/);
  await choose(page, "Reply");
  await page.getByRole("textbox", { name: "Text" }).fill("pay");
  await press(page, "Take step");
  await shows(result(page), "Partial Score 0.75 ");
});
