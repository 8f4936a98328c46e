import { expect, test } from "vitest";
import { failure } from "../agents/stand-in.js";
import {
  choose,
  field,
  fillCustomTask,
  open,
  PATIENCE,
  press,
  result,
  serve,
  serveModel,
  shows,
  steps,
  visit,
} from "./browser.js";

test("a model-free agent plays a generated task from its seed, and the record agrees with the page", async () => {
  const { url, client } = await serve();
  const page = await visit(url);
  await page.getByText("Watch an agent play").waitFor();
  await field(page, "Family").selectOption("arithmetic");
  await field(page, "Difficulty").selectOption("easy");
  await field(page, "Seed").fill("9007199254740991");
  await press(page, "Run Episode");
  await shows(result(page), /Excellent Score 1 /);
  await page.getByRole("link", { name: "Open its record" }).waitFor();

  const [{ record }] = (await client.call("list_records", { whole: true })).records;
  expect(record.spec).toMatchObject({
    env: "selfevo-v2",
    seed: 2 ** 53 - 1,
    options: { family: "arithmetic", difficulty: "easy" },
  });
  expect(await steps(page).count()).toBe(record.steps.length);
  await shows(result(page), `Return ${Number(record.return.toFixed(3))} `);
  await shows(steps(page).last(), /Accuracy \+1/);
  expect(await page.getByRole("meter").getAttribute("max")).toBe("10");
});

test("there are 15 fixed tasks, and giving up on one reads as failed", async () => {
  const page = await visit((await serve()).url);
  await choose(page, "Fixed");
  expect(await field(page, "Task").locator("option").count()).toBe(15);
  const [id] = await field(page, "Task").selectOption({ index: 14 });
  await field(page, "Agent").selectOption("floor");
  await press(page, "Run Episode");
  await shows(result(page), /Failed Score 0 /);
  await shows(page.getByRole("region", { name: "Episode" }), id);
});

test("a model plays a custom task through the relay, and each step shows as it arrives", async () => {
  let release = () => {};
  const held = new Promise((resolve) => {
    release = resolve;
  });
  const call = { function: { name: "calculator", arguments: { expression: "220/70" } } };
  const replies = [
    () => ({ thinking: "A calculator will do.", tool_calls: [call] }),
    () => held.then(() => ({ content: "<answer>3.15</answer>" })),
  ];
  const { url } = await serveModel({ capabilities: ["completion", "tools"], reply: () => replies.shift()() });
  const page = await visit(url);
  await fillCustomTask(page, "What is 220/70, roughly?", "3.14");
  await field(page, "Type").selectOption("math");
  await field(page, "Output type").selectOption("number");
  await field(page, "Tolerance").fill("0.02");
  await field(page, "Budget").fill("4");
  await press(page, "Run Episode");

  await shows(
    steps(page).filter({ hasText: "Use calculator" }),
    /A calculator will do.*220\/70.*Output.*3\.14/,
  );
  await page.getByText("3.5 of 4 left").waitFor();
  await shows(result(page), "Under way");
  await page.getByRole("link", { name: "Episodes" }).click();
  release();
  await page.getByRole("link", { name: "Run", exact: true }).click();
  await shows(result(page), "Excellent");
});

test("a model's failure is an error and no score, and Stop ends a generation", async () => {
  const replies = [failure(400, "the stand-in refuses"), new Promise(() => {})];
  const { url, model } = await serveModel({ reply: () => replies.shift() });
  const page = await visit(url);
  await press(page, "Run Episode");
  await shows(page.getByRole("alert"), "the stand-in refuses");
  await shows(result(page), "Unfinished");

  await press(page, "Run Episode");
  await expect.poll(() => model.chats().length, { timeout: 60_000 }).toBe(2);
  await press(page, "Stop");
  await model.requests.at(-1).closed;
  await shows(result(page), "Unfinished");
  expect(await page.getByRole("alert").count()).toBe(0);
});

test("a task that the server refuses shows why, and keeps what was typed", async () => {
  const page = await visit((await serve()).url);
  await fillCustomTask(page, "How many?", " ");
  await press(page, "Run Episode");
  await shows(page.getByRole("alert"), "Expected answer is blank");
  await field(page, "Expected answer").fill("several");
  await field(page, "Output type").selectOption("choice");
  await field(page, "Choices").fill("one\ntwo");
  await press(page, "Run Episode");
  await shows(page.getByRole("alert"), /start: Expected answer names none of the choices/);
  expect(await field(page, "Question").inputValue()).toBe("How many?");
});

test("markup in a question, a model's reply, code and a tool's output is shown and not run", async () => {
  const markup = "</pre><script>alert(1)</script><img src=x onerror=alert(200)>";
  const call = { function: { name: "python_code_executor", arguments: { code: `print("${markup}")` } } };
  const replies = [{ thinking: markup, tool_calls: [call] }, { content: `${markup}<answer>yes</answer>` }];
  const { url } = await serveModel({ capabilities: ["completion", "tools"], reply: () => replies.shift() });
  // The page must hold on its own, without the policy that backs it up.
  const page = await visit(url, { bypassCSP: true });
  await fillCustomTask(page, markup, "yes");
  await press(page, "Run Episode");
  for (const view of ["run", "record"]) {
    await shows(result(page), "Excellent");
    const shown = await page.getByRole("region", { name: "Episode" }).innerText();
    expect(shown.split(markup).length - 1).toBeGreaterThanOrEqual(5);
    expect(await page.locator("main script, main img").count()).toBe(0);
    if (view === "record") break;
    await page.getByRole("link", { name: "Open its record" }).click();
    await page.getByRole("button", { name: "Verify replay" }).waitFor();
  }
});

test("a reply that is cut off or empty says so in its step", async () => {
  const replies = [
    { content: "Let me", done_reason: "length" },
    { content: "" },
    { content: "<answer>yes</answer>" },
  ];
  const page = await visit((await serveModel({ reply: () => replies.shift() })).url);
  await fillCustomTask(page, "Say yes.", "yes");
  await press(page, "Run Episode");
  await shows(result(page), "Excellent");
  await shows(page.getByRole("list", { name: "Steps" }), /reply was cut off.*reply was empty/);
});

test("an episode goes on when the server restarts during a model call", async () => {
  const replies = [new Promise(() => {}), { content: "<answer>yes</answer>" }];
  const first = await serveModel({ reply: () => replies.shift() });
  const page = await visit(first.url);
  await fillCustomTask(page, "Say yes.", "yes");
  await press(page, "Run Episode");
  await expect.poll(() => first.model.chats().length, PATIENCE).toBe(1);
  await first.close();
  await serve({ port: Number(new URL(first.url).port) }, first.settings);
  await shows(result(page), "Excellent");
});

test("the newest step of a long episode, and then its failure, are in view", async () => {
  let fail = (_response) => {};
  const held = new Promise((resolve) => {
    fail = resolve;
  });
  const replies = Array(10).fill({ content: "Still working." });
  const { url } = await serveModel({
    reply: () => replies.pop() ?? held,
  });
  const page = await visit(url);
  await press(page, "Run Episode");
  const inView = (locator) => async () => {
    const { y, height } = await locator.boundingBox();
    return y >= 0 && y + height <= 801;
  };
  await expect.poll(() => steps(page).count(), PATIENCE).toBeGreaterThanOrEqual(10);
  await expect.poll(inView(steps(page).last()), PATIENCE).toBe(true);
  await open(page, "Episodes");
  await page.getByRole("heading", { name: "Episodes", exact: true }).waitFor();
  await open(page, "Run");
  await expect.poll(inView(steps(page).last()), PATIENCE).toBe(true);
  await page.evaluate(() => scrollTo(0, 0));
  fail(failure(400, "no more"));
  await expect.poll(inView(page.getByRole("alert")), PATIENCE).toBe(true);
});
