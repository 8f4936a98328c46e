import { expect, test } from "vitest";
import { field, press, result, sendText, serve, setOptions, shows, steps, visit } from "./browser.js";

const DOUBLE = "def f(x):\n    return x * 2";
const fenced = (label: string, text: string) => `\`\`\`${label}\n${text}\n\`\`\``;
const marks = async (step) => (await step.locator("mark").allInnerTexts()).join("|");

test("an induction answer counts in its tags, in a bare fence or bare", async () => {
  const page = await visit(`${(await serve()).url}/#/play`);
  await field(page, "Environment").selectOption("azr");
  await field(page, "Mode").selectOption("induction");
  await setOptions(page, { task: { program: DOUBLE, inputs: [..."0123456789"], message: "It grows." } });
  await press(page, "Start episode");
  const answers = [`<answer>\n${fenced("python", DOUBLE)}\n</answer>`, fenced("python", DOUBLE), DOUBLE];
  for (const answer of answers) {
    await field(page, "Answer").fill(answer);
    await press(page, "Take step");
    await shows(result(page), "Excellent Score 1 Return 1");
    await shows(
      steps(page),
      /Right It returns the output of every pair.* Read def f\(x\): return x \* 2 as a program/,
    );
    await press(page, "Fork at step 1");
  }
  await field(page, "Answer").fill("def g(x): pass");
  await press(page, "Take step");
  await shows(steps(page), "Wrong The program defines no function f.");
});

test("a solver's record marks the answer that was read, and says how it was read and judged", async () => {
  const { url, client } = await serve();
  const page = await visit(url);
  const twice = `<think>${fenced("output", "7")}</think><answer>41</answer> or <answer>\n${fenced("output", "42")}\n</answer> so 42`;
  for (const [mode, action, marked, said] of [
    ["deduction", twice, "42", /Right It equals .* Read 42 as a Python literal, from the output block/],
    ["deduction", "<answer>21*2</answer>", "21*2", /Wrong It is not a literal/],
    ["deduction", "<answer>42", "42", /Right .* from the text of the last <answer>/],
    ["deduction", "<thinking><answer>42</answer></thinking>", "42", /Right/],
    ["deduction", { text: "<answer>42</answer>", finish_reason: "length" }, "", /Cut off/],
    ["abduction", "<answer>f(20)</answer>", "f(20)", /another value .* Read 20 as the arguments of f/],
    ["abduction", "<answer>None</answer>", "None", /Wrong The call of f raised an exception/],
  ] as const) {
    const episode = await client.reset("azr", { options: { mode, task: { program: DOUBLE, input: "21" } } });
    await episode.step(action);
    await page.goto(`${url}/#/episodes/${episode.id}`);
    await page.getByRole("heading", { name: episode.id }).waitFor();
    await shows(steps(page), said);
    expect(await marks(steps(page))).toBe(marked);
    if (action !== twice) continue;
    expect(await page.locator("mark").evaluate((mark) => mark.previousSibling.textContent)).toMatch(
      /output\n$/,
    );
  }
});

test("a proposal marks its program and its input, and says why it is valid or not", async () => {
  const page = await visit(`${(await serve()).url}/#/play`);
  await field(page, "Environment").selectOption("azr");
  await field(page, "Role").selectOption("propose");
  await field(page, "Mode").selectOption("deduction");
  await setOptions(page, { attempts: 1, thinking: "prefilled" });
  await press(page, "Start episode");
  const proposal = (input) =>
    `Hm.</think><answer>\n${fenced("python", DOUBLE)}\n${fenced("input", input)}\n</answer>`;
  await sendText(page, proposal("None"));
  await shows(steps(page), /Invalid Exception: .*TypeError.* Read as a program and its input/);
  expect(await marks(steps(page))).toBe(`${DOUBLE}|None`);
  await press(page, "Fork at step 1");
  await shows(result(page), "Steps 0");
  await sendText(page, proposal("4"));
  await shows(steps(page), "Verdict Valid It runs");
  await field(page, "Completions 1").fill("8");
  await press(page, "Take step");
  await shows(steps(page).nth(1), /Attempt 1 Right .* Read 8 as/);
  await steps(page).nth(1).getByText("Completion", { exact: true }).click();
  await shows(steps(page).nth(1).locator("mark"), /^8$/);
});

test("a proposal counts in its fences, as one whole answer, or bare", async () => {
  const page = await visit(`${(await serve()).url}/#/play`);
  await field(page, "Environment").selectOption("azr");
  await field(page, "Role").selectOption("propose");
  await field(page, "Mode").selectOption("deduction");
  await press(page, "Start episode");
  for (const [program, input] of [
    [fenced("python", DOUBLE), fenced("input", "21")],
    [`<answer>\n${fenced("python", DOUBLE)}\n${fenced("input", "21")}\n</answer>`, ""],
    [DOUBLE, "21"],
  ]) {
    await field(page, "Program").fill(program);
    await field(page, "Input").fill(input);
    await press(page, "Take step");
    await shows(steps(page), /\bValid\b/);
    await press(page, "Fork at step 1");
  }
});
