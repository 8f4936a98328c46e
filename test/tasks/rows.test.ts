import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, test } from "vitest";
import { loadTaskSet } from "../../envs/tasks/load.js";
import { openGym } from "../../server/open-gym.js";
import { scratchFiles, tasksOf } from "./files.js";

const save = scratchFiles();

/** `read` is what release e6a6c17 made of a file that has the row twice. Null is a refusal. */
const CASES = readFileSync(new URL("released-rows.jsonl", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line))
  .map((each, index) => ({
    ...each,
    name: `set${index}`,
    path: save(`set${index}.json`, JSON.stringify([each.row, each.row])),
  }));
const SOUND = CASES.filter(({ read }) => read);
const titled = (cases) => cases.map((each) => [JSON.stringify(each.row), each]);
let gym;

beforeAll(async () => {
  const taskSets = Object.fromEntries(SOUND.map(({ name, path }) => [name, path]));
  const log = { ...console, warn() {} };
  gym = await openGym({ data: dirname(CASES[0].path), taskSets, sandbox: { workers: 1 }, log });
});
afterAll(() => gym.close());

const fromCaller = async ({ env, row }) => (await gym.call("read_rows", { env, rows: [row] })).results[0];

async function started(env, options) {
  const { episode_id } = await gym.call("reset", { env, seed: 0, options });
  return (await gym.call("get_record", { episode_id })).record;
}

test.each(titled(SOUND))("%s keeps its released digest, place and task", async (_title, { path, read }) => {
  const set = await loadTaskSet("mine", path);
  expect({ digest: set.digest, place: set.standing(0).place, options: set.read(0).options }).toEqual(read);
});

test.each(titled(SOUND))(
  "%s is one task from a file and from a caller, and replays",
  async (_title, each) => {
    const { options } = await fromCaller(each);
    expect(options).toEqual(each.read.options);
    const [file, caller] = [
      await started(each.env, { task_set: each.name }),
      await started(each.env, options),
    ];
    // azr screens a caller's program, and may reword it.
    if (each.env === "selfevo") expect(file.observation).toEqual(caller.observation);
    expect((await gym.call("replay", { record: file })).confirmed).toBe(true);
  },
);

test.each(titled(CASES.filter(({ read }) => !read)))(
  "%s is refused for one cause, whichever way it comes",
  async (_title, each) => {
    const { error } = await fromCaller(each);
    await expect(loadTaskSet("mine", each.path)).rejects.toThrow(`line 1: ${error.message}`);
  },
);

test("a row's difficulty settles its budget", async () => {
  const records = await Promise.all(
    CASES.slice(0, 3).map(({ name }) => started("selfevo", { task_set: name })),
  );
  expect(records.map(({ observation }) => observation.budget_remaining)).toEqual([20, 30, 30]);
});

const GBK = Buffer.from("question,answer\n2 \xa1\xc1 3,6", "latin1");

test.each([
  ["gbk.csv", GBK],
  ["gbk.csv.gz", gzipSync(GBK)],
])("%s is read in the encoding that is named, and is otherwise refused", async (name, bytes) => {
  const path = save(name, bytes);
  expect(tasksOf(await loadTaskSet("mine", path, { encoding: ["gbk"] }))[0].question).toBe("2 × 3");
  await expect(loadTaskSet("mine", path, { skipBadRows: true })).rejects.toThrow(
    `${name}) is not UTF-8 text; save it as UTF-8, or name its encoding, as in --encoding gbk`,
  );
});
