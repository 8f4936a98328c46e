import { expect, test } from "vitest";
import { doubling } from "../agents/doubling.js";
import {
  choose,
  field,
  fillCustomTask,
  press,
  result,
  sendText,
  serve,
  shows,
  steps,
  submit,
  visit,
} from "./browser.js";

test("a verdict marks its candidate and says how it was read, thinking is folded, and formulas are typeset", async () => {
  const page = await visit(`${(await serve()).url}/#/play`);
  await fillCustomTask(page, "Pens cost $5 and $6. Simplify $\\frac{1}{\\sqrt{2}}$.", "\\frac{\\sqrt{2}}{2}");
  await press(page, "Start episode");
  await shows(page.locator(".question"), "Pens cost $5 and $6.");
  expect(await page.locator(".question math mfrac msqrt").count()).toBe(1);

  await sendText(
    page,
    "<think>Perhaps \\boxed{7}.</think>A first idea is a. <answer>a</answer> That is a guess.",
  );
  const first = steps(page).first();
  await shows(first, /Verdict Wrong .* Read a as /);
  expect(await first.locator("mark").evaluate((mark) => mark.previousSibling.textContent)).toMatch(
    /<answer>$/,
  );
  expect(await first.innerText()).not.toContain("Perhaps");
  await first.getByText(/^Thinking/).click();
  await shows(first, "Perhaps");

  await sendText(page, `${"Working. ".repeat(1000)}So \\[\\boxed{\\sqrt{2}/2}\\]`);
  await shows(result(page), "Excellent");
  expect(await steps(page).last().locator("mark math msqrt").count()).toBe(1);
  await steps(page).last().getByRole("button", { name: "Source" }).click();
  await shows(steps(page).last().locator("mark"), /^\\sqrt\{2\}\/2$/);
});

test("a completion is shown whole, with only what was read marked", async () => {
  const page = await visit(`${(await serve()).url}/#/play`);
  await fillCustomTask(page, "Find both roots.", "8, 9");
  await press(page, "Start episode");
  await sendText(page, "First. <think>Hm.</think> $$20 \\times 25% = \\boxed{5}, y = 7$$");
  await shows(steps(page).first(), /Thinking, 18 characters .*First\./);
  expect(await steps(page).first().locator("math").textContent()).toBe("20×25%=5,y=7");
  expect(await steps(page).first().locator("mark, .read").allTextContents()).toEqual(["5"]);

  await sendText(page, "Not \\boxed{3}, as we saw above. The roots are \\boxed{2} and \\boxed{3}.");
  await shows(steps(page).nth(1), "Read 2, 3");
  expect(await steps(page).nth(1).locator("mark").allTextContents()).toEqual(["2", "3"]);
});

test("a formula makes no link, image or markup, and one that hides text stays as source", async () => {
  const formulas = [
    "\\href{/health}{x}",
    "\\includegraphics{/icon.svg}",
    "\\text{<img src=x onerror=alert(1)>}",
    "\\class{banner}{x}",
    "\\eqref{x}",
    "1\\phantom{2}",
    "1\\kern-0.5em 7",
    "\\rule{9em}{9em}",
    "\\def\\a{\\a\\a}\\a",
    "\\frac{",
  ];
  const page = await visit(`${(await serve()).url}/#/play`, { bypassCSP: true });
  await fillCustomTask(page, formulas.map((tex) => `$${tex}$`).join(", "), "1");
  await press(page, "Start episode");
  await shows(page.locator(".question"), /\$1\\phantom\{2\}\$.*\\kern.*\\rule.*\$\\frac\{\$/);
  expect(await page.locator(".question :is(a, img, [href], [src], .banner)").count()).toBe(0);
});

test("selfevo is played with its levels, choices and code tasks", async () => {
  const page = await visit(`${(await serve()).url}/#/play`);
  const episode = page.getByRole("region", { name: "Episode" });
  await field(page, "Family").selectOption("geometry");
  await field(page, "Level").fill("17");
  await press(page, "Start episode");
  await shows(episode, /^selfevo-v2 · geometry .* level 17 /);
  expect(await field(page, "Version").count()).toBe(0);

  await choose(page, "Custom");
  for (const [type, fields, answer] of [
    ["choice", { Choices: "Oxygen\nNitrogen\n", "Expected answer": "B" }, "Nitrogen"],
    ["asserts", { Assertions: "assert double(2) == 4" }, "def double(x):\n    return 2 * x"],
    ["stdio", { "Standard input": "2", "Expected output": "4" }, "print(2 * int(input()))"],
  ] as const) {
    await field(page, "Question").fill(`A task of ${type}.`);
    await field(page, "Output type").selectOption(type);
    for (const [label, text] of Object.entries(fields)) await field(page, label).fill(text);
    await press(page, "Start episode");
    await shows(episode, `A task of ${type}.`);
    await submit(page, answer);
    await shows(result(page), "Excellent");
  }
});

test("of an environment in two versions the newest leads, and the older one can be chosen", async () => {
  const { url } = await serve({ environments: [doubling, { ...doubling, version: 2 }] });
  const page = await visit(`${url}/#/play`);
  const episode = page.getByRole("region", { name: "Episode" });
  await field(page, "Environment").selectOption("doubling");
  await press(page, "Start episode");
  await shows(episode, /^doubling-v2 /);
  await field(page, "Version").selectOption("v1");
  await press(page, "Start episode");
  await shows(episode, /^doubling-v1 /);
});
