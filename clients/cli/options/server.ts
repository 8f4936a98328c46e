import { InvalidArgumentError, type OptionValues } from "commander";
import { DEFAULT_RUN_LIMITS } from "../../../envs/sandbox/sandbox.js";
import { DEFAULT_SET_LIMITS } from "../../../envs/tasks/formats/limits.js";
import { DEFAULT_LIMITS } from "../../../server/limits.js";
import type { GymSettings } from "../../../server/open-gym.js";
import { MODEL_SETTINGS } from "./model.js";
import { byteSize, oneOf, type Parse, positive, type Setting, whole } from "./settings.js";

const namedFile: Parse = (text) => {
  const match = /^([\w.-]+)=(.+)$/.exec(text);
  if (!match) throw new InvalidArgumentError("Expected NAME=FILE, such as gsm8k=test.jsonl.");
  const [, name, source = ""] = match;
  if (!source.startsWith('["')) return [name, source];
  try {
    return [name, JSON.parse(source).map(String)];
  } catch {
    throw new InvalidArgumentError(
      `Expected a list of files as JSON, such as ${name}=["a.jsonl","b.jsonl"].`,
    );
  }
};

const namedColumn: Parse = (text) => {
  const match = /^([\w.-]+)=(.*)$/.exec(text);
  if (!match) throw new InvalidArgumentError("Expected ROLE=COLUMN, such as expected=meta.answer.");
  return [match[1], match[2]];
};

function size(flag: string, help: string, bytes: number): Setting {
  const power = Math.floor(Math.log2(bytes) / 10);
  const text = `${bytes / 1024 ** power}${["B", "KiB", "MiB", "GiB"][power]}`;
  return { flags: `--${flag} <size>`, help, parse: byteSize, default: text };
}

function count(flag: string, help: string, value: number, max?: number): Setting {
  return { flags: `--${flag} <number>`, help, parse: whole(1, max), default: value };
}

/** What settles the episodes of a gym. Every command that can run one takes these. */
export const GYM_SETTINGS: readonly Setting[] = [
  { flags: "--config <file>", help: "a YAML file of these settings; each also has a ZEROGYM_* variable" },
  { flags: "--data <folder>", help: "where records and buffers are kept (default: ~/.local/share/zerogym)" },
  { flags: "--store <url>", help: "keep them in PostgreSQL instead: postgres://..." },
  {
    flags: "--task-set <name=file>",
    help: "tasks in Parquet, JSONL, JSON, CSV or YAML: a file, a folder or a glob",
    parse: namedFile,
    many: true,
  },
  {
    flags: "--columns <[set.]role=column>",
    help: "where a task set keeps a part of its tasks, such as expected=meta.answer",
    parse: namedColumn,
    many: true,
  },
  { flags: "--skip-bad-rows", help: "leave out a task set's bad rows, and report them" },
  size("task-set-bytes", "one task set, unpacked", DEFAULT_SET_LIMITS.task_set_bytes),
  size("row-bytes", "one row of a task set", DEFAULT_SET_LIMITS.row_bytes),
  { flags: "--documents <path>", help: "a file or folder for the search tool", many: true },
  {
    flags: "--encoding <[path=]name>",
    help: "the encoding of text files that are not UTF-8, such as gbk; PATH=NAME for one file or folder",
    many: true,
  },
  {
    flags: "--load <source>",
    help: "a Python or JavaScript file, a package or a module's name, with your own environments, task families or tools",
    many: true,
  },
  {
    flags: "--host-python <path>",
    help: "the interpreter that runs loaded Python (default: that of the zerogym package, or python3)",
  },
  {
    flags: "--hosts <number>",
    help: "the most processes that run loaded Python (default: one a core, at least 4)",
    parse: whole(1, 1024),
  },
  {
    flags: "--host-seconds <number>",
    help: "how long loaded Python may take for one call (default: 30)",
    parse: positive,
  },
  {
    flags: "--python <path>",
    help: "the interpreter that runs code (default: the one that zerogym is installed in, else python3)",
  },
  { flags: "--allow-import <module>", help: "one more module that programs may import", many: true },
  { flags: "--sandbox <kind>", help: "kernel, or none for no confinement", parse: oneOf("kernel", "none") },
  { flags: "--workers <number>", help: "sandbox workers (default: one a core)", parse: whole(1, 1024) },
  {
    flags: "--cpu-seconds <number>",
    help: "CPU for one run of code",
    parse: positive,
    default: DEFAULT_RUN_LIMITS.cpu_seconds,
  },
  size("memory-bytes", "memory for one run of code", DEFAULT_RUN_LIMITS.memory_bytes),
  size("output-bytes", "output of one run of code", DEFAULT_RUN_LIMITS.output_bytes),
  {
    flags: "--record-bytes <size>",
    help: "a cap on the records kept; the oldest of any run are dropped first (default: none)",
    parse: byteSize,
  },
];

export const TOKEN_SETTING: Setting = { flags: "--token <token>", help: "the server's token" };

/** What only `serve` takes. */
export const SERVE_SETTINGS: readonly Setting[] = [
  { flags: "--host <address>", help: "the address to listen on", default: "127.0.0.1" },
  {
    flags: "--port <number>",
    help: "for HTTP and WebSockets; 0 is any",
    parse: whole(0, 65535),
    default: 7860,
  },
  { flags: "--grpc-port <number>", help: "for gRPC; 0 is any", parse: whole(0, 65535), default: 50051 },
  TOKEN_SETTING,
  { flags: "--no-auth", help: "serve an address other than loopback with no token" },
  { flags: "--allow-host <name>", help: "one more name that the server is reached by", many: true },
  { flags: "--allow-origin <origin>", help: "a web origin whose pages may open sockets", many: true },
  { flags: "--tls-cert <file>", help: "a PEM certificate, for TLS on both ports" },
  { flags: "--tls-key <file>", help: "its key" },
  ...MODEL_SETTINGS,
  {
    flags: "--lanes <lanes>",
    help: "both, or fork to run all code in fresh forks",
    parse: oneOf("both", "fork"),
  },
  size("frame-bytes", "the largest frame", DEFAULT_LIMITS.frame_bytes),
  size("action-bytes", "the largest action", DEFAULT_LIMITS.action_bytes),
  count("json-depth", "the deepest nesting of JSON", DEFAULT_LIMITS.json_depth, 256),
  count("open-episodes", "episodes held at once", DEFAULT_LIMITS.open_episodes),
  size("episode-bytes", "memory of all open episodes", DEFAULT_LIMITS.episode_bytes),
  size(
    "live-bytes",
    "memory of the episodes' live state, such as their Python variables",
    DEFAULT_LIMITS.live_bytes,
  ),
  count("pending-requests", "requests under way at once", DEFAULT_LIMITS.pending_requests),
  {
    flags: "--lease-seconds <number>",
    help: "how long an idle episode or connection is kept",
    parse: positive,
    default: DEFAULT_LIMITS.lease_seconds,
  },
  {
    flags: "--log-level <level>",
    help: "the least that is logged",
    parse: oneOf("debug", "info", "warn", "error", "silent"),
    default: "info",
  },
  { flags: "--json", help: "print the addresses as one line of JSON" },
  { flags: "--exit-with-stdin", help: "stop when standard input closes" },
];

/** Turns parsed flags into the settings of a gym. */
export function gymSettings(options: OptionValues): GymSettings {
  const pairs: [string, string | string[]][] = options.taskSet ?? [];
  const twice = pairs.find(([name], index) => pairs.findIndex(([other]) => other === name) !== index);
  if (twice)
    throw new Error(
      `--task-set names "${twice[0]}" twice; give each file its own name, or a folder or a glob for shards`,
    );
  return {
    data: options.data,
    store: options.store,
    taskSets: Object.fromEntries(pairs),
    columns: Object.fromEntries(options.columns ?? []),
    skipBadRows: options.skipBadRows,
    taskSetLimits: limitsIn(options, DEFAULT_SET_LIMITS),
    documents: options.documents,
    encoding: options.encoding,
    load: options.load,
    hosts: { python: options.hostPython, processes: options.hosts, seconds: options.hostSeconds },
    sandbox: {
      python: options.python,
      confinement: options.sandbox,
      allowImports: options.allowImport,
      workers: options.workers,
      lanes: options.lanes,
      limits: limitsIn(options, DEFAULT_RUN_LIMITS),
    },
    limits: limitsIn(options, DEFAULT_LIMITS),
  };
}

/** Each limit has the flag of its own name. */
function limitsIn<Limits extends Record<string, number>>(options: OptionValues, defaults: Limits): Limits {
  const attribute = (name: string): string =>
    name.replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
  const entries = Object.entries(defaults).map(([name, value]) => [name, options[attribute(name)] ?? value]);
  return Object.fromEntries(entries);
}
