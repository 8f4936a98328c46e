// Chooses a selfevo task: one of the fixed ones, a generated one, or the visitor's own.

import type { JsonObject } from "../../typescript/browser.js";
import { NumberField, numberIn, Segments, Select, TextArea, TextField } from "../parts/fields.js";

type Catalog = {
  readonly tasks?: readonly { readonly id: string; readonly question: string }[];
  readonly families?: readonly {
    readonly name: string;
    readonly difficulty: string;
    readonly description?: string;
  }[];
};

export const NEW_TASK = {
  source: "generated",
  task_id: "",
  family: "arithmetic",
  difficulty: "easy",
  question: "",
  expected: "",
  task_type: "reasoning",
  output_type: "string",
  tolerance: "",
  budget: "20",
};

/** What the fields hold. */
export type TaskChoice = Readonly<typeof NEW_TASK>;

/** An episode has one source of its task, so a source in `more` takes the place of the chosen one. */
export function taskOptions(choice: TaskChoice, more: JsonObject): JsonObject {
  if (["task", "task_id", "task_set", "family"].some((name) => name in more)) return {};
  const { source, task_id, family, difficulty, question, expected, task_type, output_type } = choice;
  if (source === "fixed") return { task_id };
  if (source === "generated") return family ? { family } : { difficulty };
  const tolerance = output_type === "number" ? numberIn(choice.tolerance) : undefined;
  return { task: { question, expected, task_type, output_type, tolerance }, budget: numberIn(choice.budget) };
}

export function TaskPicker(props: {
  catalog: JsonObject;
  choice: TaskChoice;
  onChange: (choice: TaskChoice) => void;
}) {
  const { tasks = [], families = [] } = props.catalog as Catalog;
  const { choice } = props;
  const field = (label: string, name: keyof TaskChoice) => ({
    label,
    value: choice[name],
    onChange: (value: string) =>
      props.onChange({ ...choice, task_id: choice.task_id || (tasks[0]?.id ?? ""), [name]: value }),
  });
  // A family has one difficulty, so choosing either settles the other.
  const family = families.find(({ name }) => name === choice.family);
  const chooseFamily = (name: string): void => {
    const { difficulty } = families.find((other) => other.name === name) ?? choice;
    props.onChange({ ...choice, family: name, difficulty });
  };
  const chooseDifficulty = (difficulty: string): void =>
    props.onChange({ ...choice, difficulty, family: family?.difficulty === difficulty ? family.name : "" });
  return (
    <>
      <Segments {...field("Source of the task", "source")} choices={["generated", "fixed", "custom"]} />
      {choice.source === "fixed" && (
        <Select
          {...field("Task", "task_id")}
          choices={tasks.map(({ id, question }) => [id, `${id}: ${question.slice(0, 60)}`] as const)}
          hint={tasks.find(({ id }) => id === choice.task_id)?.question}
        />
      )}
      {choice.source === "generated" && (
        <>
          <div class="halves">
            <Select
              label="Family"
              value={choice.family}
              choices={[["", "Any"], ...families.map(({ name }) => name)]}
              onChange={chooseFamily}
            />
            <Select
              label="Difficulty"
              value={choice.difficulty}
              choices={["easy", "medium", "hard"]}
              onChange={chooseDifficulty}
            />
          </div>
          {family?.description && <small>{family.description}</small>}
        </>
      )}
      {choice.source === "custom" && (
        <>
          <TextArea {...field("Question", "question")} required />
          <TextField {...field("Expected answer", "expected")} required />
          <Select
            {...field("Output type", "output_type")}
            choices={[
              ["string", "String, with fuzzy match"],
              ["number", "Number, with tolerance"],
            ]}
          />
          {choice.output_type === "number" && (
            <NumberField {...field("Tolerance", "tolerance")} min={0} placeholder="Default" />
          )}
          <div class="halves">
            <Select {...field("Type", "task_type")} choices={["reasoning", "math", "coding"]} />
            <NumberField {...field("Budget", "budget")} min={0} />
          </div>
        </>
      )}
    </>
  );
}
