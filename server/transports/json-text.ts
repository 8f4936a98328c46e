import { GymError, messageOf } from "../../envs/core/errors.js";
import type { Json } from "../../envs/core/json.js";
import { checkedSize } from "../episodes/json-size.js";
import type { Limits } from "../limits.js";
import { checkJsonContainers } from "./container-limit.js";

const LONG_DECIMAL_HINT = /[:[,]\s*-?(?=\d*\.)[\d.]{19}/;
const TOKEN = /["\\]|-?\d[\d.eE+-]*/g;

/** Parses JSON text. Throws `MALFORMED_FRAME`, or `TOO_LARGE` when `limits` are given and it nests too deep. */
export function parseJson(text: string, limits?: Limits): Json {
  checkJsonContainers(text);
  let value: Json;
  try {
    value = JSON.parse(text);
  } catch (error) {
    throw new GymError("MALFORMED_FRAME", `not valid JSON: ${messageOf(error)}`);
  }
  if (LONG_DECIMAL_HINT.test(text)) value = JSON.parse(quoteLongDecimals(text));
  if (limits) checkedSize(value, limits.json_depth, "the message");
  return value;
}

/** Turns each decimal with more digits than a double holds into a string, so that it keeps them. */
function quoteLongDecimals(validJson: string): string {
  let inString = false;
  let escaped = -1;
  return validJson.replace(TOKEN, (token, at: number) => {
    if (at === escaped) return token;
    if (token === "\\") escaped = at + 1;
    else if (token === '"') inString = !inString;
    else if (!inString && token.includes(".") && significantDigits(token) > 17) return `"${token}"`;
    return token;
  });
}

function significantDigits(number: string): number {
  const digits = number.replace(/[eE].*/, "").replace(/\D/g, "");
  let end = digits.length;
  while (digits[end - 1] === "0") end--;
  return end - digits.search(/[1-9]|$/);
}
