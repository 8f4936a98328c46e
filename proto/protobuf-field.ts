import type protobuf from "protobufjs";

const JSON_SUFFIX = "_json";

export type Fields = Record<string, unknown>;

export function holdsJson(field: protobuf.Field): boolean {
  return field.name.endsWith(JSON_SUFFIX);
}

/** The field's name in calls.ts. */
export function keyOf(field: protobuf.Field): string {
  return holdsJson(field) ? field.name.slice(0, -JSON_SUFFIX.length) : field.name;
}

/** The field's number and wire type, as they stand before its value. */
export function tagOf(field: protobuf.Field): number {
  if (field.map || field.resolvedType || field.type === "string") return (field.id << 3) | 2;
  return (field.id << 3) | (field.type === "double" ? 1 : 0);
}

/** The tag under which a list of numbers stands end to end. Other fields have none. */
export function packedTagOf(field: protobuf.Field): number | undefined {
  return field.repeated && (tagOf(field) & 7) !== 2 ? (field.id << 3) | 2 : undefined;
}
