import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Command } from "commander";
import { messageOf } from "../../../envs/core/errors.js";
import { BUILT_IN } from "../../../envs/core/names.js";
import { packagePath } from "../../../envs/core/package-root.js";
import { print } from "../terminal/output.js";

const TEMPLATES = ["pyproject.toml", "guessing_env.py", "test_guessing_env.py"];

export function define(command: Command): void {
  command.argument("<name>", "of the environment and its new folder, such as word-ladder").action(create);
}

async function create(name: string): Promise<void> {
  requireName(name);
  // The suffixes keep a name such as `random` or `none` apart from Python's own.
  const module = `${name.replaceAll("-", "_")}_env`;
  const names: Record<string, string> = {
    guessing_env: module,
    GuessingEnv: module.replace(/(?:^|_)(.)/g, (_, letter: string) => letter.toUpperCase()),
    '"guessing"': `"${name}"`,
  };
  const rename = (text: string): string =>
    text.replace(/guessing_env|GuessingEnv|"guessing"/g, (word) => names[word] ?? word);

  await mkdir(name, { recursive: true }).catch((error) => {
    throw new Error(`cannot make the folder ${name} (${messageOf(error)}); choose another name or place`);
  });
  const taken = (await readdir(name)).find((file) => TEMPLATES.map(rename).includes(file));
  if (taken) throw new Error(`${join(name, taken)} exists, so nothing was written; choose another name`);
  for (const file of TEMPLATES) {
    const text = await readFile(packagePath(`clients/cli/templates/${file}`), "utf8");
    await writeFile(join(name, rename(file)), rename(text), { flag: "wx" });
    print(`wrote ${join(name, rename(file))}`);
  }
  print(`\nTest it:   pip install pytest && pytest ${name}`);
  print(`Serve it:  zerogym serve --load ${join(name, module)}.py`);
  print(`Share it:  pip install ./${name}, and every server has it`);
}

function requireName(name: string): void {
  if (!/^[a-z][a-z0-9]*([_-][a-z0-9]+)*$/.test(name)) {
    throw new Error(`"${name}" cannot be a name; use small letters, digits, - and _, such as word-ladder`);
  }
  if (/-v\d+$/.test(name)) throw new Error(`leave the version out of "${name}"; the class holds it`);
  if (BUILT_IN.includes(name)) throw new Error(`"${name}" is a built-in environment; choose another name`);
}
