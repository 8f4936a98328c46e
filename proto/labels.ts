// Labels are the caller's names for an episode, such as its run. They never change how it is played.

/** As a record holds them. */
export type Labels = Readonly<Record<string, string>>;
/** As a caller may give them. Each value is kept as its text. */
export type GivenLabels = Readonly<Record<string, string | number | boolean>>;

export const LABEL_LIMITS = { labels: 16, label_name_characters: 64, label_value_characters: 256 } as const;

const NAME = new RegExp(`^[^=\\p{Cc}\\p{Cs}]{1,${LABEL_LIMITS.label_name_characters}}$`, "u");
const VALUE = new RegExp(`^[^\\p{Cc}\\p{Cs}]{1,${LABEL_LIMITS.label_value_characters}}$`, "u");

/** Says what is wrong with labels, if anything is. */
export function faultInLabels(given: Readonly<Record<string, unknown>>): string | undefined {
  const names = Object.keys(given);
  if (names.length > LABEL_LIMITS.labels) {
    return `${names.length} labels are over the limit of ${LABEL_LIMITS.labels}; put the others in notes`;
  }
  for (const name of names) {
    if (!NAME.test(name)) {
      return `the name ${JSON.stringify(name.slice(0, 80))} must be 1 to ${LABEL_LIMITS.label_name_characters} printable characters with no "="`;
    }
    const value = given[name];
    if (
      typeof value === "string" ? !VALUE.test(value) : typeof value !== "boolean" && !Number.isFinite(value)
    ) {
      return `the label ${JSON.stringify(name)} must be a number or 1 to ${LABEL_LIMITS.label_value_characters} printable characters; put other values in notes`;
    }
  }
  return undefined;
}

/** A copy with every value as text. */
export function labelsAsText(given: GivenLabels): Labels {
  const copy = { ...given };
  for (const name in copy) if (typeof copy[name] !== "string") copy[name] = String(copy[name]);
  return copy as Labels;
}
