import { z } from "zod";
import { ANSWER_FORMATS, MARKS } from "./marks.js";

export const answerFormatSchema = z.enum(ANSWER_FORMATS, {
  error: ({ input }) =>
    input === "prose"
      ? '"prose" has been removed; use "marked", which asks for the answer in \\boxed{} or <answer></answer> tags'
      : undefined,
});

/** Where the answer stands in a reply. Every grader of a text has these fields. */
export const placeFields = {
  answer_format: answerFormatSchema.optional().describe("As the option of this name, which outranks it"),
  mark: z.enum(MARKS).optional().describe("The mark that the prompt asks for"),
};

const thinkingMark = z.string().regex(/\S/, "a mark is empty").max(100);

export const thinkingSchema = z.union(
  [
    z.enum(["optional", "prefilled"]),
    z
      .array(thinkingMark)
      .length(2)
      .refine(
        ([opener = "", closer = ""]) => !opener.toLowerCase().startsWith(closer.toLowerCase()),
        "the opening mark must differ from the closing one",
      ),
  ],
  { error: 'expected "optional", "prefilled" or a pair of marks, such as ["<plan>", "</plan>"]' },
);
