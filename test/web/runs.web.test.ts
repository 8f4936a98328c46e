import { randomUUID } from "node:crypto";
import pg from "pg";
import { expect, test } from "vitest";
import { field, open, press, serve, shows, visit } from "./browser.js";
import { playRuns } from "./runs.js";

async function emptyDatabase() {
  const server = process.env.ZEROGYM_TEST_POSTGRES;
  if (!server) throw new Error("Run this test with `make test-web`, which starts a PostgreSQL.");
  const [client, name] = [new pg.Client(server), `test_${randomUUID().slice(0, 8)}`];
  await client.connect();
  await client.query(`CREATE DATABASE ${name}`);
  await client.end();
  return { store: new URL(name, server).href };
}

test.each([
  ["SQLite", async () => ({})],
  ["PostgreSQL", emptyDatabase],
])("a run's curves lead to a step's groups, and a group to its rollouts: %s", async (_name, settings) => {
  const { url, client } = await serve(await settings());
  const page = await visit(`${url}/#/runs`);
  await page.getByText("No runs yet").waitFor();
  await playRuns(client, 3);
  await field(page, "Run").selectOption("tuned");
  await field(page, "Compare with").selectOption("base");
  const plot = (name) => page.getByRole("img", { name });
  await plot("Mean reward. Latest: tuned 0.375, base 0.125").waitFor();
  await plot("Solve rate. Latest: tuned 38%, base 13%").waitFor();
  await plot(/Length in characters. Latest: tuned \d\d,/).waitFor();
  await plot("Cut off. Latest: tuned 50%, base 50%").waitFor();
  await plot("Groups with no spread. Latest: tuned 50%, base 50%").waitFor();
  await plot("Level by family, in tuned. Latest: arithmetic 3, geometry 6").waitFor();
  await shows(
    page.getByRole("region", { name: "tuned by family and verdict" }),
    "Right Wrong Cut off arithmetic 12 0.5 0% 50% 50% 0% geometry 12 0 100% 0% 0% 100%",
  );
  for (const family of ["geometry", "arithmetic", ""]) {
    await field(page, "Family").selectOption(family);
    await shows(page.getByRole("main"), `Episodes ${family ? 12 : 24} `);
  }
  await page.getByText("Compare tuned with base").click();
  await shows(page.getByRole("region", { name: /tuned less base/ }), "arithmetic 3 2 0 +0.25 ± 0.144");

  await plot(/^Mean reward/)
    .locator(".u-over")
    .click({ position: { x: 3, y: 30 } });
  await shows(page.getByRole("heading", { level: 1 }), "tuned · step 1");
  await shows(page.getByRole("row", { name: /^geometry/ }), "2 4 0 None 0% 4 cut off");
  await open(page, "arithmetic");
  await page.reload();
  const rollouts = page.getByRole("article");
  await shows(rollouts.first(), /^Advantage \+1\.732 Return 1 .*Right/);
  await shows(rollouts.last(), /^Advantage −0\.577 Return 0 .*Wrong/);
  const [first, second] = [await rollouts.nth(0).boundingBox(), await rollouts.nth(1).boundingBox()];
  expect([await rollouts.count(), second.y]).toEqual([4, first.y]);
});

test("Back from a group returns to the same page of its step's groups", async () => {
  const { url, client } = await serve();
  const options = { task: { question: "What is 1 + 1?", expected: "2" } };
  const items = Array.from({ length: 60 }, (_, group) => ({
    reset: { env: "selfevo-v2", options, labels: { run: "paged", step: 1, group } },
    text: "\\boxed{2}",
  }));
  await client.call("grade", { items });
  const page = await visit(`${url}/#/runs?run=paged&step=1`);
  await press(page, "Newer");
  await shows(page.getByRole("main"), "51 to 60 of 60");
  await page.getByRole("rowheader").getByRole("link").first().click();
  await page.getByRole("heading", { name: /· group/ }).waitFor();
  await page.goBack();
  await shows(page.getByRole("main"), "51 to 60 of 60");
});
