import { toLiteral } from "../../sandbox/literals/literal.js";
import type { Sandbox } from "../../sandbox/sandbox.js";
import { runTrial, stringsOf } from "./trial.js";

const CONSTANT = /'(?:\\.|[^'\\])*'|\b\d+\b/g;
const CHARACTERS = [..."abcdefghijklmnopqrstuvwxyz-_+*/:.!=|~@ "];
/** A rival's number lies this near to the true one. */
const REACH = 4;

/** Plays every rival, a program with one other constant, that gives all the shown outputs. */
const TRIAL = `
def gives(value):
    try:
        return f(value)
    except Exception:
        return None

def trial(rivals, shown, others):
    known = [gives(value) for value in shown]
    settled = [(value, gives(value)) for value in others]
    for place, constants in enumerate(rivals):
        true = CONSTANTS[place]
        for constant in constants:
            CONSTANTS[place] = constant
            if all(gives(value) == output for value, output in zip(shown, known)):
                settled = [(value, output) for value, output in settled if gives(value) == output]
        CONSTANTS[place] = true
    return [repr(value) for value, output in settled]`;

/** Those of `others` whose outputs follow from the shown pairs, whichever constant a solver is unsure of. */
export async function settledInputs(
  sandbox: Sandbox,
  program: string,
  shown: readonly string[],
  others: readonly string[],
): Promise<string[]> {
  const constants: string[] = [];
  const open = program.replace(CONSTANT, (constant) => `CONSTANTS[${constants.push(constant) - 1}]`);
  const input = `${toLiteral(constants.map(rivalsOf))}, [${shown}], [${others}]`;
  return stringsOf(await runTrial(sandbox, `CONSTANTS = [${constants}]\n${open}\n${TRIAL}`, input));
}

function rivalsOf(constant: string): (string | number)[] {
  if (/^\d/.test(constant)) {
    const near = Array.from({ length: 2 * REACH + 1 }, (_, i) => Number(constant) - REACH + i);
    return near.filter((number) => number >= 0 && number !== Number(constant));
  }
  const text = constant.slice(1, -1);
  // Escapes and templates are part of a step, and no seed draws them.
  if (/[\\{]/.test(text) || text.length > 3) return [];
  return [...text].flatMap((own, at) => {
    const others = own === own.toLowerCase() ? CHARACTERS : CHARACTERS.map((each) => each.toUpperCase());
    return others
      .filter((other) => other !== own)
      .map((other) => text.slice(0, at) + other + text.slice(at + 1));
  });
}
