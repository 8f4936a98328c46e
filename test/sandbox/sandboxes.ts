import { afterAll, beforeAll } from "vitest";
import { DEFAULT_RUN_LIMITS, type Sandbox, type SandboxSettings } from "../../envs/sandbox/sandbox.js";
import { startSandbox } from "../../envs/sandbox/start.js";

/** SANDBOX_PYTHON runs these tests on another interpreter. */
export const BASE_SETTINGS: SandboxSettings = { python: process.env.SANDBOX_PYTHON, workers: 2 };

export const SHORT_LIMITS = { ...DEFAULT_RUN_LIMITS, cpu_seconds: 0.2 };

/** A sandbox that lives as long as the enclosing suite. */
export function useSandbox(settings: SandboxSettings = {}): () => Sandbox {
  let sandbox: Sandbox;
  beforeAll(async () => {
    sandbox = await startSandbox({ ...BASE_SETTINGS, ...settings });
  });
  afterAll(() => sandbox.close());
  return () => sandbox;
}

/** A program whose `f(x)` has this body. */
export function body(...lines: string[]): string {
  return `def f(x):\n${lines.map((line) => `    ${line}\n`).join("")}`;
}

export function value(literal: string) {
  return { kind: "value", literal };
}
