import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { pageRoutes } from "../../clients/cli/page/routes.js";
import { connect } from "../../clients/typescript/index.js";
import { standIn } from "../agents/stand-in.js";
import { testServer } from "../server.js";

/** Generous, because the tests also run on a loaded machine. */
export const PATIENCE = { timeout: 60_000 };
export const PHONE = { viewport: { width: 375, height: 740 }, isMobile: true, hasTouch: true };

let browser: Browser;

beforeAll(async () => {
  const executablePath = process.env.CHROMIUM;
  if (!executablePath)
    throw new Error("Run these tests with `make test-web`, which finds or installs Chromium.");
  browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
});
afterAll(() => browser?.close());

/** A server with the page, and a client of it. Both end with the test. */
export async function serve(settings = {}, model = {}) {
  const server = await testServer({ routes: pageRoutes(model), ...settings });
  const client = connect(server.url, { token: settings.token });
  onTestFinished(async () => {
    await client.close();
    await server.close();
  });
  return { ...server, client };
}

/** The same, with a stand-in model behind the relay. `settings` starts another server on that model. */
export async function serveModel(behaviour, server = {}) {
  const model = await standIn(behaviour);
  onTestFinished(() => model.close());
  const settings = { model: "stand-in", url: model.url, variables: {}, retryDelaysMs: [] };
  return { model, settings, ...(await serve(server, settings)) };
}

/** Opens a page. The test fails on a script error, a dialog, a blocked resource or a request to another host. */
export async function visit(url: string, options = {}): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 800 }, ...options });
  context.setDefaultTimeout(PATIENCE.timeout);
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => {
    faults.push(`a dialog opened: ${dialog.message()}`);
    void dialog.dismiss();
  });
  page.on("console", (message) => {
    if (/Content.Security.Policy/i.test(message.text())) faults.push(message.text());
  });
  page.on("request", (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(`it asked for ${request.url()}`);
  });
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** Waits until the one element that matches holds the text. */
export function shows(locator, text: string | RegExp) {
  return expect.poll(async () => (await locator.innerText()).replace(/\s+/g, " "), PATIENCE).toMatch(text);
}

export const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();
export const choose = (page: Page, name: string | RegExp) =>
  page.getByRole("radio", { name, exact: true }).check();
export const steps = (page: Page) => page.getByRole("list", { name: "Steps" }).getByRole("listitem");
export const result = (page: Page) => page.getByRole("status", { name: "Result" });

export async function fillCustomTask(page: Page, question: string, expected: string) {
  await choose(page, "Custom");
  await field(page, "Question").fill(question);
  await field(page, "Expected answer").fill(expected);
}

export async function submit(page: Page, answer: string) {
  await choose(page, "Submit");
  await field(page, "Answer").fill(answer);
  await press(page, "Take step");
}

export async function setOptions(page: Page, options: object) {
  await page.getByText("More options").click();
  await field(page, "Options as JSON").fill(JSON.stringify(options));
}

export async function sendText(page: Page, text: string) {
  await choose(page, "Text");
  await page.getByRole("textbox", { name: "Text" }).fill(text);
  await press(page, "Take step");
}

export const open = (page: Page, view: string) => page.getByRole("link", { name: view, exact: true }).click();
