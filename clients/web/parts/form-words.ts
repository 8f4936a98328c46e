// The server names a field as its API does. Each control says which name is its own, so any message can be put
// in the words of the labels that are on the screen.

import { GymError, messageOf } from "../../../envs/core/errors.js";

/** What a control is to the API. */
export interface Naming {
  /** The dotted path of what it sets. Spaces part several. */
  readonly path?: string;
  /** A plain word by which the API's sentences call it. */
  readonly term?: string;
}

/** Gives the message of an error. */
export type Explain = (error: unknown) => string;

type Named = { readonly label: string; readonly paths: readonly string[]; readonly term?: string };

const SUBJECT = /^(?:options|action) of \S+: /;
/** The path before a cause, a name in quotes, or a word with its article. */
const NAME = /(?<=^|; )(?<place>[a-z_]\w*(?:\.\w+)*): |"(?<quoted>[^"]*)"|\b(?<article>an? )?(?<word>\w+)/g;

export function namingAttributes({ path, term }: Naming) {
  return { "data-path": path, "data-term": term };
}

/**
 * Reads the form as it is sent. An element with `data-rest` holds a JSON field for what has no control: the
 * attribute lists those names, and `data-label` is what the form calls it.
 */
export function wordsOf(form: HTMLFormElement): Explain {
  const controls = [...form.querySelectorAll<HTMLInputElement>("[data-path]")];
  const fields = controls.map(({ labels, dataset }) => ({
    label: labels?.[0]?.textContent ?? "",
    paths: dataset.path?.split(" ") ?? [],
    term: dataset.term,
  }));
  const typed = new Set(controls.map(({ value }) => value.trim()));
  const rest = form.querySelector<HTMLElement>("[data-rest]");
  const { label: restLabel, rest: restNames = "" } = rest?.dataset ?? {};
  const written = [...(rest?.querySelector("textarea")?.value ?? "").matchAll(/"([^"]+)"\s*:/g)];

  const reworded = (
    match: string,
    { place, quoted, article = "", word }: Record<string, string | undefined>,
  ) => {
    if (place) return placeIn(fields, place) ?? match;
    const name = quoted ?? word ?? "";
    if (typed.has(name)) return match;
    // Any other word may be plain English.
    const isName = quoted !== undefined || name.includes("_");
    const field = fields.find(({ paths, term }) => term === name || (isName && paths.some(endsIn(name))));
    if (field) return (article && (/^[AEIOU]/.test(field.label) ? "an " : "a ")) + field.label;
    return isName && restNames.split(" ").includes(name) ? `${match} (under ${restLabel})` : match;
  };

  return (error) => {
    if (!(error instanceof GymError)) return messageOf(error);
    const message = error.message.replace(SUBJECT, "");
    const words = message.split(/\W+/);
    // Whoever writes JSON uses the API's names, and needs them back.
    if (written.some(([, key = ""]) => words.includes(key) || message.includes(`"${key}"`)))
      return `${restLabel}: ${message}`;
    return message.replace(NAME, (match, ...more) => reworded(match, more.at(-1)));
  };
}

const endsIn = (name: string) => (path: string) => `.${path}`.endsWith(`.${name}`);

/** A place that holds several fields is left out, since its cause names one of them. */
function placeIn(fields: readonly Named[], place: string): string | undefined {
  if (fields.some(({ paths }) => paths.some((path) => `.${path}`.includes(`.${place}.`)))) return "";
  for (let path = place; path; path = path.replace(/\.?\w+$/, "")) {
    const field = fields.find(({ paths }) => paths.some(endsIn(path)));
    if (field) return `${field.label}: `;
  }
  return undefined;
}
