import { hash } from "node:crypto";
import { canonicalJson } from "./json.js";

/** SHA-256 of a JSON value in hexadecimal, whatever the order of its keys. */
export function digest(value: unknown): string {
  return hash("sha256", canonicalJson(value));
}
