import { type Document, isMap, isNode, isScalar, isSeq, parseAllDocuments, visit } from "yaml";
import { messageOf } from "../../core/errors.js";
import { isJsonObject, type Json } from "../../core/json.js";
import { columnOf } from "../layouts/columns.js";
import { listKey } from "./list-key.js";
import { lineFinder, losesDigits, type Row, rowOf } from "./row.js";

/** Reads a list of tasks, a list under one key, or one task in each document. */
export function readYaml(text: string): Row[] {
  const lineAt = lineFinder(text);
  return parseAllDocuments(text, { merge: true, prettyErrors: false }).flatMap((document): Row[] => {
    const [error] = document.errors;
    if (error) {
      const fix = /^ *\t|^[ -]*\w*:?\u00A0/m.test(text)
        ? "use plain spaces, not tabs or no-break spaces, to indent and after a colon"
        : 'put quotes around text that holds ": " or starts with a symbol';
      return [
        { kind: "fault", line: lineAt(error.pos[0]), cause: `not valid YAML (${error.message}); ${fix}` },
      ];
    }
    keepSpelling(document);
    let value: Json;
    try {
      // Through JSON, which refuses an alias that contains itself.
      value = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 100_000 })));
    } catch (cause) {
      return [
        { kind: "fault", line: lineAt(document.range[0]), cause: `not valid YAML (${messageOf(cause)})` },
      ];
    }
    if (value === null) return [];
    const key = isJsonObject(value) ? listKey(value) : undefined;
    const node = key === undefined ? document.contents : document.get(key, true);
    const list = key !== undefined && isJsonObject(value) ? value[key] : value;
    const nodes = isSeq(node) ? node.items : [node];
    return (Array.isArray(list) ? list : [list]).flatMap((item: Json, index) => {
      const place = nodes[index];
      const line = lineAt((isNode(place) && place.range?.[0]) || 0);
      const cut = cutText(place);
      if (cut)
        return [{ kind: "fault", line, cause: `YAML reads " #" in "${cut}" as a comment; add quotes` }];
      return item === null ? [] : [rowOf(line, item)];
    });
  });
}

/** YAML reads `007`, `1.10` and `True` as values; as a question or an answer they are text. */
function keepSpelling(document: Document): void {
  visit(document, {
    Scalar(place, node, path) {
      if (place === "key" || node.source === undefined) return;
      if (typeof node.value !== "number" && typeof node.value !== "boolean") return;
      const pair = path.at(-1);
      const name = pair && "key" in pair && isScalar(pair.key) ? String(pair.key.value) : "";
      const textual = columnOf(name) !== undefined && columnOf(name) !== "tolerance";
      if (textual || losesDigits(node.source)) node.value = node.source;
    },
  });
}

/** The column whose unquoted text ends in what is meant as text, such as `#### 18` or `#3`. */
function cutText(row: unknown): string | undefined {
  if (!isMap(row)) return undefined;
  for (const { key, value } of row.items) {
    if (!isScalar(key) || !isScalar(value) || value.type !== "PLAIN" || !columnOf(String(key.value)))
      continue;
    if (/^(?:###|\d)/.test(value.comment ?? "")) return String(key.value);
  }
  return undefined;
}
