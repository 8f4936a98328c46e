import { executorFor } from "./executor.js";

export const pythonExecutor = executorFor({
  language: "python",
  description:
    "Runs a Python program and returns what it prints. It has the standard library, but no files or " +
    "network, and nothing is kept between calls.",
  print: "print()",
});
