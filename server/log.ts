import { destination, type Logger, pino, stdTimeFunctions } from "pino";

export type Log = Pick<Logger, "debug" | "info" | "warn" | "error">;

/** One JSON object a line, on stderr. Nothing logs a header or a URL, since those can hold the token. */
export function createLog(level = "warn"): Log {
  const stream = destination({ dest: 2, sync: true });
  // A log on a full disk or a closed pipe must not stop the server.
  stream.on("error", () => {});
  return pino(
    {
      level,
      base: null,
      timestamp: stdTimeFunctions.isoTime,
      formatters: { level: (name) => ({ level: name }) },
    },
    stream,
  );
}
