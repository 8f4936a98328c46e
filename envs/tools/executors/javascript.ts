import { executorFor } from "./executor.js";

export const javascriptExecutor = executorFor({
  language: "javascript",
  description:
    "Runs a JavaScript program and returns what it logs. It has no modules, files or network, and nothing " +
    "is kept between calls.",
  print: "console.log()",
});
