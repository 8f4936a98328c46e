import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { connect } from "../../clients/typescript/index.js";
import { serve, zerogym } from "../cli/zerogym.js";
import { openSocket } from "../openenv/caller.js";
import { scratchFolder } from "../scratch.js";

/** Saves the guide's files under the names that it gives them. */
function saveGuide() {
  const folder = scratchFolder();
  for (const [, name, code] of readFileSync("docs/guides/javascript.md", "utf8").matchAll(
    /Save this as\s+`(.+?)`.*?```js\n(.*?)```/gs,
  )) {
    writeFileSync(join(folder, name), code);
  }
  return folder;
}

test("the guide's environment is under 60 lines and passes the guide's check", async () => {
  const folder = saveGuide();
  expect(readFileSync(join(folder, "guess.mjs"), "utf8").split("\n").length).toBeLessThan(60);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(resolve("."), join(folder, "node_modules/zerogym"));
  expect((await promisify(execFile)(process.execPath, ["check.mjs"], { cwd: folder })).stdout).toBe("ok\n");
});

test("the guide's environment, family and tool are served on every transport", async () => {
  const folder = saveGuide();
  const loads = ["guess.mjs", "digit-sum.mjs", "reverse.mjs"].flatMap((name) => [
    "--load",
    join(folder, name),
  ]);
  const { url, grpc } = await serve(["--data", join(folder, "data"), ...loads]);

  for (const client of [connect(grpc), connect(url)]) {
    const game = await client.reset("guess", { seed: 4 });
    for (let [low, high] = [1, 100]; !game.done; ) {
      const middle = (low + high) >> 1;
      const { observation } = await game.step(`<answer>${middle}</answer>`);
      [low, high] = observation.prompt === "Higher." ? [middle + 1, high] : [low, middle - 1];
    }
    expect(game.totalReward).toBe(1);
    expect((await client.call("replay", { record: await game.record() })).confirmed).toBe(true);

    const sum = await client.reset("selfevo", { seed: 4, options: { family: "digit_sum", split: "test" } });
    const [, base, exponent] = /(\d+)\^(\d+)/.exec(sum.observation.prompt);
    const code = `print(sum(map(int, str(${base} ** ${exponent}))))`;
    const { observation } = await sum.step({ type: "use_tool", tool: "python_code_executor", input: code });
    expect((await sum.step({ type: "submit", answer: observation.tool_output })).score).toBe(1);

    const tooled = await client.reset("selfevo", { options: { tools: ["calculator", "reverse"] } });
    const reversed = await tooled.step({ type: "use_tool", tool: "reverse", input: "abc" });
    expect(reversed.observation.tool_output).toBe("cba");
    await client.close();
  }

  const { ask, socket } = await openSocket(url, "/envs/guess/ws");
  expect((await ask("reset", { top: 9 })).data.observation.prompt).toContain("1 to 9");
  socket.close();
});

test("two loaded families of one name stop the server at its start", async () => {
  const folder = saveGuide();
  writeFileSync(join(folder, "twin.mjs"), readFileSync(join(folder, "digit-sum.mjs")));
  const loads = ["digit-sum.mjs", "twin.mjs"].flatMap((name) => ["--load", join(folder, name)]);
  const { code, stderr } = await zerogym([
    "serve",
    "--port",
    "0",
    "--grpc-port",
    "0",
    "--data",
    folder,
    ...loads,
  ]);
  expect([code, stderr]).toEqual([1, expect.stringContaining("already a family named digit_sum")]);
});
