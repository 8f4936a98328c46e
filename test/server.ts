import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Server, type ServerSettings, startServer } from "../server/index.js";

/** A real server on free ports, with a data folder that goes when it closes. */
export async function testServer(settings: ServerSettings = {}): Promise<Server> {
  const data = mkdtempSync(join(tmpdir(), "zerogym-test-"));
  const server = await startServer({ port: 0, grpcPort: 0, data, ...settings });
  return {
    ...server,
    async close() {
      await server.close();
      rmSync(data, { recursive: true, force: true });
    },
  };
}
