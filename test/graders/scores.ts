import { grade } from "../../envs/index.js";

const scorer =
  (type) =>
  async (expected, answer, settings = {}, question = "") =>
    (await grade({ type, ...settings }, answer, { expected, row: { question } })).score;

/** Each scores the last mark of an answer, or with none its whole text. */
export const numeric = scorer("numeric");
export const fuzzy = scorer("fuzzy");
