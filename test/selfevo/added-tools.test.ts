import { afterAll, beforeAll, expect, test } from "vitest";
import { z } from "zod";
import { connect, SelfPlay } from "../../clients/typescript/index.js";
import { bareName } from "../../envs/core/names.js";
import { startSandbox } from "../../envs/sandbox/start.js";
import { createSelfEvo } from "../../envs/selfevo/environment.js";
import { ToolRegistry } from "../../envs/tools/registry.js";
import { testServer } from "../server.js";

let calls = 0;
const counter = {
  name: "counter",
  description: "Counts its calls.",
  cost: 2,
  input: z.strictObject({ fail: z.boolean().optional() }),
  run({ fail }) {
    if (fail) throw new Error("the service is down");
    return String(++calls);
  },
};

let sandbox;
let server;
let client;
beforeAll(async () => {
  sandbox = await startSandbox({ workers: 1 });
  const environments = [{ ...createSelfEvo({ sandbox, tools: new ToolRegistry([counter]) }), version: 7 }];
  server = await testServer({ environments });
  client = connect(server.grpcAddress);
});
afterAll(async () => {
  await client.close();
  await server.close();
  await sandbox.close();
});

const task = { question: "What is 2 + 2?", expected: "4" };

test("the bare name means the newest version", async () => {
  for (const name of ["selfevo", "selfevo-v7"]) {
    expect((await client.reset(name, { options: { task } })).spec.env).toBe("selfevo-v7");
  }
  expect((await client.reset("selfevo-v2", { options: { task } })).spec.env).toBe("selfevo-v2");
});

test("only a whole -vN ending is a version", () => {
  expect(["azr-v12", "azr-variant", "azr-variant-v2", "azr-v2x"].map(bareName)).toEqual([
    "azr",
    "azr-variant",
    "azr-variant",
    "azr-v2x",
  ]);
});

test("self-play plays the version that it is given, and its state remembers it", async () => {
  const generate = (prompts) => prompts.map(() => "no idea");
  const run = new SelfPlay(client, generate, { env: "azr-v99", tasks: 1, seedTasks: 0 });
  const resumed = new SelfPlay(client, generate, { state: run.state(), tasks: 1, seedTasks: 0 });
  await expect(resumed.iterate()).rejects.toThrow('unknown environment "azr-v99"');
});

test("an added tool is offered by name and charged, and a replay does not run it again", async () => {
  const episode = await client.reset("selfevo-v7", { options: { task, tools: ["counter"], budget: 6 } });
  expect(episode.observation.prompt).toContain("each call of counter costs 2.");
  expect(episode.observation.prompt).toContain("- counter(fail): Counts its calls.");
  const call = (input) => episode.step({ type: "use_tool", tool: "counter", input });
  await expect(call({ fail: true })).rejects.toThrow("the service is down");
  expect((await call({})).observation).toMatchObject({ tool_output: "1", budget_remaining: 4 });
  expect((await client.call("replay", { record: await episode.record() })).confirmed).toBe(true);
  expect(calls).toBe(1);
});

test.each([
  [{ name: "calculator" }, "already a tool named calculator"],
  [{ name: "submit" }, "the name of an action"],
  [{ cost: -1 }, "cost"],
  [{ input: z.string() }, "a zod object"],
])("a tool that cannot be offered is refused when it is added: %o", (change, cause) => {
  expect(() => new ToolRegistry([{ ...counter, ...change }])).toThrow(cause);
});
