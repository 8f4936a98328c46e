import type { JsonObject } from "../../core/json.js";
import { Cells, fault } from "./cells.js";
import { columnOf, OUTPUTS, PROGRAMS } from "./columns.js";

const WITH_OUTPUTS = { ...PROGRAMS, ...OUTPUTS };

/** Reads a row that holds a program, and writes its `imports` at the top. */
export function readProgram(written: JsonObject, external = false): Cells {
  if (external) throw fault("azr takes no grader=: running the program is its judge");
  const row = new Cells(written, WITH_OUTPUTS);
  const program = row.text("program");
  if (!program?.trim()) {
    throw fault("the program is missing or empty (program, code or snippet)", { missing: "program" });
  }
  row.columns.set("program", [...missingImports(row, program), program].join("\n"));
  row.columns.delete("imports");
  for (const column of ["input", "output", "message"]) row.text(column);
  const [inputs, outputs] = [row.textList("inputs"), row.textList("outputs")];
  if (!inputs && !row.columns.has("input")) {
    // An empty input is the argument list of a function with no parameters.
    const blank = Object.entries(written).some(([name, cell]) => columnOf(name) === "input" && cell !== null);
    if (!blank) throw fault('the row needs "input", or "inputs" for induction');
    row.columns.set("input", "");
  }
  if (inputs && outputs && inputs.length !== outputs.length) {
    throw fault(`the row has ${inputs.length} inputs and ${outputs.length} outputs`);
  }
  return row;
}

/** The options of an `azr` episode that plays the row. Outputs are left out, since files often cut them. */
export function programOptions({ columns, extras }: Cells): JsonObject {
  const task = Object.fromEntries([...columns].filter(([column]) => column in PROGRAMS));
  const mode = extras.get("mode");
  return { task: mode ? { mode, ...task } : task };
}

function missingImports(row: Cells, program: string): string[] {
  const cell = row.columns.get("imports");
  const isLines = typeof cell === "string" && !cell.startsWith("[");
  const imports = isLines ? cell.split("\n") : (row.textList("imports") ?? []);
  const present = new Set(program.split("\n").map((line) => line.trimEnd()));
  return imports.map((line) => line.trim()).filter((line) => !present.has(line));
}
