import { execFileSync } from "node:child_process";
import fc from "fast-check";
import protobuf from "protobufjs";
import { expect, test } from "vitest";
import { codecOf, PROTO_PATH } from "../../proto/protobuf.js";

const root = new protobuf.Root().loadSync(PROTO_PATH, { keepCase: true }).resolveAll();

const SCALARS = {
  string: fc.string({ unit: "grapheme", maxLength: 4 }),
  bool: fc.boolean(),
  double: fc.double({ noNaN: true }),
  uint32: fc.nat(2 ** 32 - 1),
  uint64: fc.maxSafeNat(),
};

/** Any fields of a message, several members of a oneof among them. */
function messageOf(type) {
  const fields = type.fieldsArray.map((field) => {
    const one = field.resolvedType ? messageOf(field.resolvedType) : SCALARS[field.type];
    if (field.map) return [field.name, fc.dictionary(fc.constantFrom("a", "b"), one)];
    if (field.repeated) return [field.name, fc.array(one, { maxLength: 2 })];
    return [field.name, field.name.endsWith("_json") ? one.map((text) => JSON.stringify({ text })) : one];
  });
  const some = fc.subarray(fields, { maxLength: Math.min(4, fields.length) });
  return some.chain((chosen) => fc.record(Object.fromEntries(chosen)));
}

/** Google's own library writes each message again in its plain form, or refuses it. */
function rewrittenByStock(name, messages) {
  const script = `
import sys
from google.protobuf.message import DecodeError
from zerogym.v1 import gym_pb2
for line in sys.stdin:
    try:
        print(gym_pb2.${name}.FromString(bytes.fromhex(line)).SerializeToString().hex())
    except DecodeError:
        print("refused")`;
  const input = messages.map((bytes) => `${bytes.toString("hex")}\n`).join("");
  const lines = execFileSync(".venv/bin/python", ["-c", script], { input }).toString().split("\n");
  return messages.map((_, place) =>
    lines[place] === "refused" ? undefined : Buffer.from(lines[place], "hex"),
  );
}

test.each(["Request", "Response", "StepRequest", "StepResponse", "StepManyRequest", "Outcomes"])(
  "joined, cut and damaged messages are read as the stock library reads them: %s",
  (name) => {
    const type = root.lookupType(`zerogym.v1.${name}`);
    const codec = codecOf(name, (text) => ({ text }));
    const read = (bytes) => {
      try {
        return codec.decode(bytes);
      } catch {
        return undefined;
      }
    };
    const joined = fc
      .array(messageOf(type), { minLength: 1, maxLength: 3 })
      .map((values) => Buffer.concat(values.map((value) => type.encode(value).finish())));
    const cut = fc.tuple(joined, fc.nat(8)).map(([bytes, count]) => bytes.subarray(0, -1 - count));
    const damaged = joined.map((bytes) =>
      bytes.map((byte) => (byte === 0xf0 || byte === 0xe2 ? 0xff : byte)),
    );
    const messages = fc.sample(fc.oneof(joined, cut, damaged), { seed: 1, numRuns: 900 });
    const stock = rewrittenByStock(name, messages);
    expect(stock.filter((bytes) => !bytes).length).toBeGreaterThan(100);
    // An empty string that stands on the wire means the same as an absent one.
    const plain = (value) =>
      value && JSON.parse(JSON.stringify(value, (_, item) => (item === "" ? undefined : item)));
    for (const [place, bytes] of messages.entries()) {
      expect(plain(read(bytes)), bytes.toString("hex")).toEqual(
        stock[place] && plain(codec.decode(stock[place])),
      );
    }
  },
);

test("a list of numbers may stand packed, one by one, or both", () => {
  const mixed = Buffer.from([0x10, 1, 0x12, 2, 2, 3, 0x10, 4]);
  expect(codecOf("StepManyRequest").decode(mixed).indexes).toEqual([1, 2, 3, 4]);
  expect(() => codecOf("StepManyRequest").decode(Buffer.from([0x12, 1, 0x80, 1]))).toThrow(/past the end/);
});

test("a varint may be longer than it need be", () => {
  const padded = Buffer.from([0x10, 0x87, 0x80, 0x80, 0x80, 0x80, 0x80, 0x00, 0x1a, 1, 0x61]);
  expect(codecOf("StepRequest").decode(padded)).toEqual({ index: 7, text: "a" });
});
