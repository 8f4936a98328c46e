// Runs one JavaScript job in vm2, in a process that the kernel already confines. It speaks the Python
// workers' protocol on descriptor 3, after one "ready" line.
const { readSync, writeSync } = require("node:fs");
const { formatWithOptions } = require("node:util");
const { VM, VMScript } = require(process.argv[2]);

const CHANNEL = 3;
const OUTPUT_PIECE = 8192;
const MAX_MESSAGE_CHARS = 1000;
const LAYOUT = { depth: 8, maxArrayLength: 1000, breakLength: Number.POSITIVE_INFINITY, compact: true };

function send(kind, text) {
  const data = Buffer.from(`${JSON.stringify([kind, text])}\n`);
  for (let at = 0; at < data.length; ) at += writeSync(CHANNEL, data, at);
}

function receive() {
  const chunks = [];
  while (chunks.at(-1)?.at(-1) !== 10) {
    const chunk = Buffer.alloc(65536);
    const size = readSync(CHANNEL, chunk);
    if (size === 0) process.exit(0);
    chunks.push(chunk.subarray(0, size));
  }
  return JSON.parse(Buffer.concat(chunks).toString())[0];
}

/** Copies a value out of vm2's proxies, through which Node would show a Map, Set or Date as empty. */
function unwrap(value, seen = new Map()) {
  if (typeof value !== "object" || value === null) return value;
  if (seen.has(value)) return seen.get(value);
  const inner = (item) => unwrap(item, seen);
  if (value instanceof Date) return new Date(value.getTime());
  if (value instanceof RegExp) return new RegExp(value.source, value.flags);
  if (value instanceof Error) return String(value);
  const copy =
    value instanceof Map ? new Map() : value instanceof Set ? new Set() : Array.isArray(value) ? [] : {};
  seen.set(value, copy);
  if (copy instanceof Map) for (const [key, item] of value) copy.set(inner(key), inner(item));
  else if (copy instanceof Set) for (const item of value) copy.add(inner(item));
  else for (const key of Object.keys(value)) copy[key] = inner(value[key]);
  return copy;
}

function print(...values) {
  const text = `${formatWithOptions(LAYOUT, ...values.map((value) => unwrap(value)))}\n`;
  for (let at = 0; at < text.length; at += OUTPUT_PIECE) send("output", text.slice(at, at + OUTPUT_PIECE));
}

/** Runs inside vm2. It fixes randomness and the clock, and returns a function that fires the next timer. */
function installWorld(seed, log) {
  let state = seed;
  Math.random = () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    const again = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((again ^ (again >>> 16)) >>> 0) / 2 ** 32;
  };

  const start = Date.UTC(2025, 0, 1) + (seed % (365 * 86400)) * 1000;
  let elapsed = 0;
  const now = () => start + ++elapsed;
  const RealDate = Date;
  globalThis.Date = function FixedDate(...parts) {
    if (!new.target) return new RealDate(now()).toString();
    return Reflect.construct(RealDate, parts.length > 0 ? parts : [now()], new.target);
  };
  Object.assign(Date, { now, parse: RealDate.parse, UTC: RealDate.UTC, prototype: RealDate.prototype });
  Date.prototype.constructor = Date;
  globalThis.performance = { now: () => ++elapsed };

  const timers = new Map();
  let lastId = 0;
  const schedule =
    (repeats) =>
    (callback, delay, ...values) => {
      const wait = Number(delay) || 0;
      timers.set(++lastId, { due: elapsed + wait, wait, repeats, fire: () => callback(...values) });
      return lastId;
    };
  globalThis.setTimeout = schedule(false);
  globalThis.setInterval = schedule(true);
  globalThis.clearTimeout = globalThis.clearInterval = (id) => void timers.delete(id);
  // Stack traces would show the host's paths.
  Error.stackTraceLimit = 0;
  globalThis.console = { log, info: log, debug: log, dir: log, table: log, warn() {}, error() {} };

  return () => {
    if (timers.size === 0) return false;
    const [id, timer] = [...timers].reduce((first, next) => (next[1].due < first[1].due ? next : first));
    elapsed = Math.max(elapsed, timer.due);
    if (timer.repeats) timer.due = elapsed + Math.max(timer.wait, 1);
    else timers.delete(id);
    timer.fire();
    return true;
  };
}

function describe(error) {
  try {
    return String(error).slice(0, MAX_MESSAGE_CHARS);
  } catch {
    return "An exception that cannot be shown.";
  }
}

function finish(kind, text) {
  send(kind, text);
  process.exit(0);
}

function fail(error) {
  const text = describe(error);
  if (/^RangeError: .*(allocation failed|could not allocate)/i.test(text)) finish("memory", text);
  finish(text.startsWith("SyntaxError") && !started ? "syntax" : "exception", text);
}

let started = false;

async function main() {
  const vm = new VM({ wasm: false });
  const install = vm.run(`(${installWorld})`);
  // The server's empty first line says that it is listening.
  receive();
  send("ready", "");
  const [, source, seed] = receive();
  const fireTimer = install(seed, print);
  const script = new VMScript(source, { filename: "program.js" }).compile();
  started = true;
  vm.run(script);
  do await new Promise(setImmediate);
  while (fireTimer());
  finish("done", "");
}

process.on("unhandledRejection", fail);
main().catch(fail);
