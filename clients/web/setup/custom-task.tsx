// The visitor's own selfevo task.

import type { JsonObject } from "../../typescript/browser.js";
import { type FieldProps, NumberField, numberIn, Select, TextArea, TextField } from "../parts/fields.js";

export const NEW_CUSTOM_TASK = {
  question: "",
  expected: "",
  choices: "",
  entry: "",
  assertions: "",
  input: "",
  output: "",
  task_type: "",
  output_type: "",
  tolerance: "",
  budget: "20",
};

type CustomTask = Readonly<typeof NEW_CUSTOM_TASK>;
type FieldOf = (label: string, name: keyof CustomTask, path: string) => FieldProps;

const OUTPUT_TYPES = [
  ["", "Mathematics or text, as expected"],
  ["string", "String, with fuzzy match"],
  ["number", "Number, with tolerance"],
  ["choice", "One of several choices"],
  ["asserts", "Python function, with assertions"],
  ["stdio", "Python program, with its output"],
] as const;

/** Throws when a field is blank that the task needs. */
export function customOptions(form: CustomTask): JsonObject {
  const task = {
    question: filled(form.question, "Question"),
    task_type: form.task_type || undefined,
    ...gradingOf(form),
  };
  return { task, budget: numberIn(form.budget) };
}

function gradingOf(form: CustomTask): JsonObject {
  const { output_type: type } = form;
  if (type === "asserts") {
    return {
      grader: { type, code: filled(form.assertions, "Assertions"), entry: form.entry.trim() || undefined },
    };
  }
  if (type === "stdio") {
    return {
      grader: { type, cases: [{ input: form.input, output: filled(form.output, "Expected output") }] },
    };
  }
  const expected = filled(form.expected, "Expected answer");
  if (type !== "choice") {
    return {
      expected,
      output_type: type || undefined,
      tolerance: type === "number" ? numberIn(form.tolerance) : undefined,
    };
  }
  const choices = form.choices.split("\n").flatMap((line) => line.trim() || []);
  if (choices.length < 2 || choices.length > 26)
    throw new Error("Choices needs 2 to 26 lines, one for each choice.");
  return { expected, choices };
}

function filled(text: string, label: string): string {
  if (text.trim() === "") throw new Error(`${label} is blank. Fill it in.`);
  return text;
}

export function CustomFields({ type, field }: { type: string; field: FieldOf }) {
  return (
    <>
      <TextArea {...field("Question", "question", "task.question")} required />
      {type === "choice" && (
        <TextArea {...field("Choices", "choices", "task.choices")} hint="One on each line" required />
      )}
      {type !== "asserts" && type !== "stdio" && (
        <TextField {...field("Expected answer", "expected", "task.expected")} required />
      )}
      <Select
        {...field("Output type", "output_type", "task.output_type task.grader.type")}
        term="grader"
        choices={OUTPUT_TYPES}
      />
      {type === "number" && (
        <NumberField {...field("Tolerance", "tolerance", "task.tolerance")} min={0} placeholder="Default" />
      )}
      {type === "asserts" && (
        <>
          <TextArea
            {...field("Assertions", "assertions", "task.grader.code")}
            placeholder="assert double(2) == 4"
            code
            required
          />
          <TextField
            {...field("Function name", "entry", "task.grader.entry")}
            placeholder="The one that they call"
          />
        </>
      )}
      {type === "stdio" && (
        <>
          <TextArea {...field("Standard input", "input", "task.grader.cases.0.input")} rows={2} code />
          <TextArea
            {...field("Expected output", "output", "task.grader.cases.0.output")}
            rows={2}
            code
            required
          />
        </>
      )}
      <div class="halves">
        <Select
          {...field("Type", "task_type", "task.task_type")}
          choices={[["", "Automatic"], "reasoning", "math", "coding"]}
        />
        <NumberField {...field("Budget", "budget", "budget")} min={0.001} max={1e6} />
      </div>
    </>
  );
}
