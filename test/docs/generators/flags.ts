import { Command } from "commander";
import { COMMANDS } from "../../../clients/cli/command-list.js";
import { addConnectionOptions } from "../../../clients/cli/options/connection.js";
import { MODEL_SETTINGS } from "../../../clients/cli/options/model.js";
import { addSettings } from "../../../clients/cli/options/settings.js";
import { code, page, table } from "./markdown.js";

const help = new Command().createHelp();
const rowOf = (option) => [code(option.flags), help.optionDescription(option)];
const flagTable = (options) => table(["Flag", "Meaning"], options.map(rowOf));

const models = new Command();
addSettings(models, MODEL_SETTINGS);
const SHARED = { "Server flags": addConnectionOptions(new Command()).options, "Model flags": models.options };

/** A command that has most of a shared group names the group, and what it lacks of it. */
function sections(command, path) {
  const has = (options, { long }) => options.some((option) => option.long === long);
  const groups = Object.entries(SHARED).filter(
    ([, options]) => options.filter((option) => has(command.options, option)).length > options.length / 2,
  );
  const own = command.options.filter((option) => !groups.some(([, options]) => has(options, option)));
  const taken = groups.map(([title, options]) => {
    const lacking = options.filter((option) => !has(command.options, option)).map(({ long }) => code(long));
    const link = `[${title.toLowerCase()}](#${title.toLowerCase().replace(" ", "-")})`;
    return `It takes the ${link}${lacking.length > 0 ? `, but for ${lacking.join(", ")}` : ""}.`;
  });
  const rows = [
    ...command.registeredArguments
      .filter(({ description }) => description)
      .map((each) => [code(each.name()), help.argumentDescription(each)]),
    ...own.map(rowOf),
  ];
  const summary = command.description().replace(/^./, (first) => first.toUpperCase());
  return [
    `## ${path}`,
    [`${code(`${path} ${command.usage()}`)}: ${summary}.`, ...taken].join(" "),
    rows.length > 0 && table(["Argument or flag", "Meaning"], rows),
    ...command.commands.flatMap((child) => sections(child, `${path} ${child.name()}`)),
  ].filter(Boolean);
}

export async function flagsPage() {
  const commands = [];
  for (const [name, summary, load] of COMMANDS) {
    const command = new Command(name).description(summary);
    (await load()).define(command);
    commands.push(sections(command, `zerogym ${name}`));
  }
  return page(
    "# Flags",
    "`zerogym COMMAND --help` prints the same. A command works on the data folder, unless `--server` names a running server.",
    commands,
    Object.entries(SHARED).map(([title, options]) => [`## ${title}`, flagTable(options)]),
  );
}
