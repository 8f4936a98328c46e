import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get } from "node:http";
import * as grpc from "@grpc/grpc-js";
import { service as health } from "grpc-health-check";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connect } from "../../clients/typescript/index.js";
import { Access } from "../../server/access.js";
import { openSocket, unaryPeer } from "../protocol/peers.js";
import { scratchFolder } from "../scratch.js";
import { testServer } from "../server.js";

const token = "s3cret+/=";
const authorization = `Bearer ${token}`;
let server;
beforeAll(async () => {
  server = await testServer({ token, allowHosts: ["gym.example"], allowOrigins: ["https://lab.example"] });
});
afterAll(() => server.close());

async function status(path, headers = {}) {
  const [response] = await once(get(server.url + path, { headers }), "response");
  return response.resume().statusCode;
}

test("an address other than loopback needs a token or --no-auth", () => {
  expect(() => new Access({ host: "0.0.0.0" })).toThrow(/--token.*--no-auth/);
  expect(() => new Access({ host: "0.0.0.0", token: "" })).toThrow(/not empty/);
  expect(new Access({ host: "0.0.0.0", noAuth: true }).needsToken).toBe(false);
  expect(new Access({ host: "::", token }).needsToken).toBe(true);
});

test("the token guards every route but health", async () => {
  expect([await status("/health"), await status("/envs/azr/health")]).toEqual([200, 200]);
  for (const path of ["/metrics", "/envs/azr/schema", "/envs/azr/metadata"]) {
    expect(await status(path)).toBe(401);
    expect(await status(path, { authorization: "Bearer wrong" })).toBe(401);
    expect(await status(path, { authorization })).toBe(200);
    expect(await status(path, { authorization: `Basic ${btoa(`:${token}`)}` })).toBe(200);
  }
  for (const path of ["/v1/ws", "/envs/azr/ws"]) {
    await expect(openSocket(server, path)).rejects.toThrow(/401/);
    (await openSocket(server, path, { headers: { authorization } })).close();
  }
});

test("the token guards gRPC, but not its health check", async () => {
  const peer = await unaryPeer(server);
  await expect(peer.call("reset", { env: "azr" })).rejects.toMatchObject({ code: "UNAUTHENTICATED" });
  peer.close();
  const stub = new (grpc.makeClientConstructor(health, "Health"))(
    server.grpcAddress,
    grpc.credentials.createInsecure(),
  );
  const reply = await new Promise((resolve) =>
    stub.Check({ service: "" }, (_error, value) => resolve(value)),
  );
  expect(reply.status).toBe("SERVING");
  stub.close();
});

test.each(["url", "grpcAddress"])(
  "the client sends the token, and does not retry a wrong one: %s",
  async (key) => {
    const [right, wrong] = [connect(server[key], { token }), connect(server[key], { token: "no" })];
    expect((await right.reset("selfevo", { seed: 4 })).seed).toBe(4);
    await expect(wrong.reset("selfevo")).rejects.toMatchObject({
      code: "UNAUTHENTICATED",
      message: expect.stringMatching(/wrong/),
    });
    await Promise.all([right.close(), wrong.close()]);
  },
);

test("a page of another site cannot drive the server, by its origin or by its host name", async () => {
  const asked = (headers) => status("/metrics", { authorization, ...headers });
  expect(await asked({ host: "evil.example" })).toBe(403);
  expect(await asked({ origin: "https://evil.example" })).toBe(403);
  expect(await asked({ origin: "null" })).toBe(403);
  expect(await asked({ origin: "http://127.0.0.1:1" })).toBe(403);
  expect(await asked({ origin: server.url })).toBe(200);
  expect(await asked({ host: "gym.example:7860", origin: "https://lab.example" })).toBe(200);
  const headers = { authorization, origin: "https://evil.example" };
  await expect(openSocket(server, "/v1/ws", { headers })).rejects.toThrow(/403/);
});

test("an offer of HTTP/2 is declined, and the request is served under the same guard", async () => {
  const offer = { connection: "Upgrade", upgrade: "h2c" };
  expect([await status("/health", offer), await status("/metrics", offer)]).toEqual([200, 401]);
});

test("metrics count calls and errors", async () => {
  await server.gym.call("reset", { env: "chess" }).catch(() => {});
  const text = await (await fetch(`${server.url}/metrics`, { headers: { authorization } })).text();
  expect(text).toMatch(/^zerogym_errors_total\{code="UNKNOWN_ENVIRONMENT"\} 1$/m);
  expect(text).toMatch(/^zerogym_calls_total\{call="reset"\} \d+$/m);
});

test("TLS covers both ports", async () => {
  const folder = scratchFolder();
  const tls = { cert: `${folder}/cert.pem`, key: `${folder}/key.pem` };
  const subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"];
  const files = ["-out", tls.cert, "-keyout", tls.key];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject, ...files], {
    stdio: "ignore",
  });
  const secure = await testServer({ tls });
  onTestFinished(() => secure.close());
  for (const address of [secure.url, `grpcs://${secure.grpcAddress}`]) {
    const client = connect(address.replace("127.0.0.1", "localhost"), { ca: readFileSync(tls.cert, "utf8") });
    expect((await client.reset("selfevo", { seed: 4 })).seed).toBe(4);
    await client.close();
  }
});
