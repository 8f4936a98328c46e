export const code = (text) => `\`${text}\``;

/** Outside code spans, `<`, `*` and `\` would be read as markup. */
const cell = (text) =>
  String(text ?? "")
    .replace(/`[^`]*`|[<*\\]/g, (found) => (found.length > 1 ? found : `\\${found}`))
    .replaceAll("|", "\\|");

export function table(header, rows) {
  const line = (cells) => `| ${cells.map(cell).join(" | ")} |`;
  return [line(header), `|${"---|".repeat(header.length)}`, ...rows.map(line)].join("\n");
}

export const page = (...blocks) => `${blocks.flat(2).join("\n\n")}\n`;
