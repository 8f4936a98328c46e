/**
 * Plays the runs `base` and `tuned`, with two groups of four rollouts a step. In the first group `tuned` gets as many
 * right as the step's number, and `base` one. In the second, all are cut off.
 */
export async function playRuns(client, steps: number) {
  const mode = { interface: "single_turn", reward: "outcome" };
  for (let step = 1; step <= steps; step++) {
    const sum = { env: "selfevo-v2", seed: step, options: { ...mode, family: "arithmetic", level: step } };
    const other = { ...sum, options: { ...mode, family: "geometry", level: 2 * step } };
    const probe = await client.reset(sum.env, { ...sum, options: { family: "arithmetic", level: step } });
    const input = /[(\d][-+*/^().\d ]*[\d)]/.exec(probe.observation.question)[0];
    const { observation } = await probe.step({ type: "use_tool", tool: "calculator", input });
    await probe.close();
    for (const run of ["base", "tuned"]) {
      const labels = { run, step };
      const right = run === "base" ? 1 : step;
      await client.grade(
        [0, 1, 2, 3].flatMap((n) => [
          {
            ...sum,
            labels,
            action: `<think>Work.</think>So $\\boxed{${n < right ? observation.tool_output : -987}}$.`,
          },
          { ...other, labels, action: { text: "<think>Let me", finish_reason: "length" } },
        ]),
      );
    }
  }
}
