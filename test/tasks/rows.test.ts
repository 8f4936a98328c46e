import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Random } from "../../envs/core/random.js";
import { createSelfEvo } from "../../envs/selfevo/environment.js";
import { V1 } from "../../envs/selfevo/v1.js";
import { loadTaskSet } from "../../envs/tasks/load.js";
import { openGym } from "../../server/open-gym.js";

/** What release 4ccec63 gave for each row, from a file and from Python's `tasks=`. Null is a refusal. */
const CASES = readFileSync(new URL("released-rows.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line, index) => ({ ...JSON.parse(line), name: `set${index}` }));
const titled = (cases) => cases.map((each) => [JSON.stringify(each.row), each]);

const folder = mkdtempSync(join(tmpdir(), "rows-"));
const sets = new Map();
const warnings = [];
let gym;

beforeAll(async () => {
  const taskSets = {};
  for (const { name, row } of CASES) {
    const path = join(folder, `${name}.json`);
    writeFileSync(path, JSON.stringify([row]));
    const set = await loadTaskSet(name, path).catch(() => undefined);
    if (!set) continue;
    sets.set(name, set);
    taskSets[name] = path;
  }
  const log = { ...console, warn: (warning) => warnings.push(warning) };
  gym = await openGym({ data: folder, taskSets, sandbox: { workers: 1 }, log });
});
afterAll(async () => {
  await gym.close();
  rmSync(folder, { recursive: true });
});

async function recordOf(env, options) {
  const { episode_id } = await gym.call("reset", { env, seed: 0, options });
  return (await gym.call("get_record", { episode_id })).record;
}

async function bothWays({ env, row, name }) {
  const [{ options }] = (await gym.call("read_rows", { env, rows: [row] })).results;
  return {
    file: sets.has(name) ? await recordOf(env, { task_set: name }) : undefined,
    caller: options && (await recordOf(env, options).catch(() => undefined)),
  };
}

test.each(titled(CASES.filter(({ file, caller }) => file || caller)))(
  "v1 keeps the released result of %s",
  async (_title, released) => {
    for (const [way, record] of Object.entries(await bothWays(released))) {
      if (!released[way]) continue;
      const { budget, task } = record.spec.options;
      expect({ budget, task, embedded: record.embedded }).toEqual(released[way]);
    }
  },
);

const hasTwoAnswers = ({ row }) => row.target === "5";

test.each(titled(CASES.filter((each) => !(each.file && each.caller) && !hasTwoAnswers(each))))(
  "in v1 both ways agree on %s, which the release refused in one or both",
  async (_title, released) => {
    const { file, caller } = await bothWays(released);
    expect(file?.observation).toEqual(caller?.observation);
    expect(Boolean(file)).toBe(Boolean(released.file || released.caller));
    if (file) expect((await gym.call("replay", { record: file })).confirmed).toBe(true);
  },
);

test("a file with two answers is still refused, and one with two questions loads with a warning", () => {
  expect(sets.has(CASES.find(hasTwoAnswers).name)).toBe(false);
  expect(warnings).toContainEqual(expect.stringMatching(/doubtful row:\n {2}line 1: .*"problem".* differ/));
});

test("from v2 on a row starts the same episode, or is refused, whichever way it comes", async () => {
  const v2 = createSelfEvo({ sandbox: undefined, taskSets: sets }, { ...V1, version: 2, rows: "v2" });
  const outside = { embed: async (_key, read) => read() };
  const start = async (options) => {
    try {
      const parsed = v2.schemas.options.parse({ ...options(), tools: [] });
      const { state, observation } = await v2.reset(new Random(0), parsed, outside);
      return { task: state.task, observation };
    } catch (error) {
      return error.code;
    }
  };
  const budgets = [];
  for (const { row, name } of CASES.filter(({ env }) => env === "selfevo")) {
    const caller = await start(() => v2.readCallerRow(row, false).options);
    expect(await start(() => ({ task_set: name }))).toEqual(caller);
    budgets.push(caller.observation?.budget_remaining);
  }
  expect(budgets.slice(0, 3)).toEqual([20, 30, 30]);
});

test("a task set is read in the encoding that is named, and otherwise with a warning", async () => {
  const path = join(folder, "gbk.csv");
  writeFileSync(path, Buffer.from("question,answer\n\xc4\xe3\xba\xc3,1", "latin1"));
  expect((await loadTaskSet("mine", path, { encoding: ["gbk"] })).read(0, "v1").fields.question).toBe("你好");
  await loadTaskSet("mine", path, { warn: (warning) => warnings.push(warning) });
  expect(warnings.at(-1)).toMatch(/^Task set "mine" .* Windows-1252.*--encoding/);
});
