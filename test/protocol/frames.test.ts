import { once } from "node:events";
import fc from "fast-check";
import { pack } from "msgpackr";
import { afterAll, beforeAll, expect, test } from "vitest";
import { REQUESTS } from "../../server/requests.js";
import { parseJson } from "../../server/transports/json-text.js";
import { testServer } from "../server.js";
import { FRAMED_PEERS, Gym, openSocket, playPeer } from "./peers.js";
import { SUM } from "./scripts.js";

let server;
beforeAll(async () => {
  server = await testServer();
});
afterAll(() => server.close());

const reset = { env: "selfevo", seed: 1, episode_id: "e" };
const requests = [
  { id: 9001, reset },
  { id: 9002, step: { episode_id: "e", text: "4" } },
];
const SAMPLES = {
  "gRPC Play": Gym.service.Play.requestSerialize({ requests }),
  "WebSocket JSON": Buffer.from(JSON.stringify({ requests })),
  "WebSocket MessagePack": pack({ requests }),
};

test.each(Object.keys(SAMPLES))("random and mutated frames never end a connection: %s", async (name) => {
  const peer = await FRAMED_PEERS[name](server);
  // A text frame that is not UTF-8 breaks the WebSocket protocol itself, which closes the socket.
  const byte = fc.nat(name.endsWith("JSON") ? 127 : 255);
  const mutated = fc
    .array(fc.tuple(fc.nat(SAMPLES[name].length - 1), byte), { minLength: 1, maxLength: 4 })
    .map((edits) => {
      const bytes = Buffer.from(SAMPLES[name]);
      for (const [at, value] of edits) bytes[at] = value;
      return bytes;
    });
  for (const bytes of fc.sample(fc.oneof(mutated, fc.array(byte).map(Buffer.from)), {
    seed: 1,
    numRuns: 1500,
  })) {
    peer.raw(bytes);
  }
  // Mutated frames may have used low ids.
  const last = { requests: [{ id: 2 ** 50, state: { episode_id: "nobody" } }] };
  const data = {
    "gRPC Play": last,
    "WebSocket JSON": JSON.stringify(last),
    "WebSocket MessagePack": pack(last),
  }[name];
  expect((await peer.raw(data, 2 ** 50)).error.code).toBe("UNKNOWN_EPISODE");
  expect(server.gym.stats().errors.get("INTERNAL")).toBeUndefined();
  peer.close();
});

test("any JSON in any field of any call is served or refused, and never an internal error", async () => {
  const call = fc.constantFrom(...Object.keys(REQUESTS)).chain((name) => {
    const plausible = fc.constantFrom("selfevo", "azr", "e", "", 0, 1, {}, [], [{}], SUM);
    const fields = Object.keys(REQUESTS[name].shape).map((key) => [key, fc.oneof(plausible, fc.jsonValue())]);
    return fc.tuple(fc.constant(name), fc.record(Object.fromEntries(fields), { requiredKeys: [] }));
  });
  await fc.assert(
    fc.asyncProperty(call, async ([name, request]) => {
      const code = await server.gym.call(name, request).then(
        () => "ok",
        (error) => error.code,
      );
      expect(["INTERNAL", "STORE_FAILED"]).not.toContain(code);
    }),
    { seed: 2, numRuns: 3000 },
  );
});

test("a JSON field that does not parse fails only its own request", async () => {
  const peer = await playPeer(server);
  const [bad, good] = await Promise.all(
    peer.frame([{ reset: { env: "selfevo", options_json: "{oops" } }, { reset: { env: "selfevo" } }]),
  );
  expect(bad.error).toMatchObject({
    code: "INVALID_REQUEST",
    message: expect.stringMatching(/options.*not valid JSON/),
  });
  expect(good.reset.spec.env).toBe("selfevo-v2");
  peer.close();
});

test("MessagePack that JSON cannot hold is refused, and large whole numbers come back as integers", async () => {
  const peer = await FRAMED_PEERS["WebSocket MessagePack"](server);
  await expect(peer.call("reset", { env: "selfevo", notes: { a: Buffer.from("x") } })).rejects.toMatchObject({
    code: "INVALID_REQUEST",
  });
  peer.close();
  const socket = await openSocket(server);
  socket.send(pack({ requests: [{ id: 2n ** 40n, close: { episode_id: "x" } }] }));
  const [data] = await once(socket, "message");
  expect(data.toString("hex")).toMatch(/a26964(cf|d3)0000010000000000/);
  socket.close();
});

test("a decimal with more digits than a double holds keeps them, and strings stay as they are", () => {
  const long = "0.12345678901234567890123";
  expect(
    parseJson(`{"a": ${long}, "b": "x\\", ${long}", "c": [0.30000000000000004, 1.50000000000000000000]}`),
  ).toEqual({
    a: long,
    b: `x", ${long}`,
    c: [0.30000000000000004, 1.5],
  });
});

test.each([
  ["gRPC Play", Buffer.alloc(4_200_000, "\x0a\x00")],
  ["WebSocket JSON", `{"requests":[${"{},".repeat(2_100_000)}{}]}`],
  ["WebSocket MessagePack", pack({ requests: Array(2_100_000).fill([]) })],
])(
  "a frame of millions of tiny values is refused whole, and one with as much text is not: %s",
  async (name, frame) => {
    const peer = await FRAMED_PEERS[name](server);
    expect((await peer.raw(frame)).error.message).toContain("2000000");
    const notes = { text: '{"\\\x80'.repeat(2_100_000), numbers: [1.5, 2 ** 40, -200, 70_000] };
    expect((await peer.call("reset", { env: "selfevo", notes })).spec.env).toBe("selfevo-v2");
    peer.close();
  },
);
