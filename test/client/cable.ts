import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** A TCP relay to a server of the test's own, which can lose replies, be cut, or be moved to another server. */
export async function cable(port) {
  const sockets = new Set();
  const line = {
    port,
    /** `cut` drops the connection at the next reply; `mute` swallows that connection's replies from then on. */
    fault: undefined,
    cut: () => sockets.forEach((socket) => void socket.destroy()),
  };
  const relay = createServer((near) => {
    const far = connect(line.port, "127.0.0.1");
    let muted = false;
    for (const [socket, other] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(socket);
      socket.on("error", () => {}).on("close", () => other.destroy());
    }
    near.pipe(far);
    far.on("data", (bytes) => {
      if (line.fault === "cut") near.destroy();
      muted ||= line.fault !== undefined;
      line.fault = undefined;
      if (!muted) near.write(bytes);
    });
  }).listen(0, "127.0.0.1");
  await once(relay, "listening");
  onTestFinished(() => {
    line.cut();
    relay.close();
  });
  return Object.assign(line, { address: `127.0.0.1:${relay.address().port}` });
}
