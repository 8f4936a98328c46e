// Trains on a small disk until it is full, and prints what it was told. It takes the data folder.

import { randomBytes } from "node:crypto";
import { statfsSync } from "node:fs";
import { connect } from "../../dist/clients/typescript/index.js";
import { openGym } from "../../dist/server/open-gym.js";

const data = process.argv[2];
const free = () => statfsSync(data).bavail / statfsSync(data).blocks;
const logged = [];
const note = (level) => (fields, text) => logged.push({ level, text: text ?? fields, free: free() });
const log = { debug() {}, info() {}, warn: note("warn"), error: note("error") };
const open = () => openGym({ data, log, sandbox: { workers: 1 } });

let gym = await open();
let client = connect(gym);
const rewards = [];
async function play(run, step) {
  const options = { task: { question: "What is 2 + 2?", expected: "4" }, reward: "outcome" };
  const rollouts = [4, 5, 4, 5].map((answer) => {
    const text = `<think>${randomBytes(60_000).toString("base64")}</think><answer>${answer}</answer>`;
    return { env: "selfevo", options, labels: { run, step }, action: { text } };
  });
  rewards.push(...(await client.grade(rollouts)).map(({ reward }) => reward));
  return client.runSummary(run);
}
const exported = async () => {
  const { rows, dropped } = await client.call("export_records", {});
  return rows.length + dropped;
};

let full;
for (let step = 0; step < 40; step++) full = await play("long", step);
const whileFull = { summary: full, free: free(), accounted: await exported() };
await Promise.all([client.close(), gym.close()]);

gym = await open();
client = connect(gym);
const restarted = await client.runSummary("long");
await play("long", 40);
await play("next", 0);
await client.deleteRun("long");
const after = { runs: await client.runs(), free: free() };
await Promise.all([client.close(), gym.close()]);
console.log(JSON.stringify({ logged, rewards, whileFull, restarted, after }));
