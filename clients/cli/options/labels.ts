import { InvalidArgumentError, Option } from "commander";
import { faultInLabels, type Labels } from "../../../proto/labels.js";

/** `--label NAME=VALUE`, any number of times. The command gets them as the object `label`. */
export function labelOption(description = "only records with this label; may be repeated"): Option {
  return new Option("--label <name=value>", description).argParser(addLabel);
}

function addLabel(text: string, earlier: Labels = {}): Labels {
  const place = text.indexOf("=");
  if (place < 0) throw new InvalidArgumentError("Write NAME=VALUE, such as run=first.");
  const name = text.slice(0, place);
  if (Object.hasOwn(earlier, name))
    throw new InvalidArgumentError(`A label has one value; give ${name} once.`);
  const labels = { ...earlier, [name]: text.slice(place + 1) };
  const fault = faultInLabels(labels);
  if (fault) throw new InvalidArgumentError(`Here ${fault}.`);
  return labels;
}
