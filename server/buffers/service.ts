import { LRUCache } from "lru-cache";
import { Admission } from "../../envs/azr/buffers/admission.js";
import type { Buffers, PinnedBuffer } from "../../envs/azr/buffers/draws.js";
import type { CheckedEntries } from "../../envs/azr/buffers/entries.js";
import { MODES, type Mode, type Task } from "../../envs/azr/task.js";
import { digest } from "../../envs/core/digest.js";
import { GymError } from "../../envs/core/errors.js";
import type { Sandbox } from "../../envs/sandbox/sandbox.js";
import { decodeText } from "../../envs/tasks/formats/text.js";
import type { BufferVersion, CommitResponse, RequestOf, ResponseOf } from "../../proto/calls.js";
import type { BufferStore, BufferTask, StoredVersion } from "../store/store.js";
import { JoinedReads } from "./joined-reads.js";

const NAME = /^[A-Za-z0-9][\w.-]{0,127}$/;
const PAGE = 1000;

/** Named, versioned buffers of tasks. It keeps no state that a replica could make stale. */
export class BufferService implements Buffers {
  readonly #store: BufferStore;
  readonly #admission: Admission;
  /** Versions never change and buffers are never dropped, so an entry stays true. */
  readonly #pins = new LRUCache<string, PinnedBuffer>({ max: 1024 });
  readonly #latestReads = new JoinedReads<null, number>();
  readonly #taskReads = new JoinedReads<number, BufferTask>();

  constructor(store: BufferStore, sandbox: Sandbox) {
    this.#store = store;
    this.#admission = new Admission(sandbox);
  }

  /** A buffer that exists is left as it is. Either way the answer is its latest version. */
  async create({ buffer }: RequestOf<"create_buffer">): Promise<ResponseOf<"create_buffer">> {
    checkName(buffer);
    if (!(await this.#store.version(buffer))) {
      const { tasks } = await this.#admission.first();
      const empty = { buffer, version: -1, digest: "", sizes: {}, added: 0 };
      await this.#store.publish(successor(empty, tasks, ""), tasks);
    }
    return { version: published(await this.#find(buffer)) };
  }

  async list(_request?: RequestOf<"list_buffers">): Promise<ResponseOf<"list_buffers">> {
    return { buffers: (await this.#store.list()).map(published) };
  }

  async stats({ buffer, version }: RequestOf<"buffer_stats">): Promise<ResponseOf<"buffer_stats">> {
    const found = await this.#find(buffer, version);
    const [shapes, history] = await Promise.all([
      this.#store.shapes(buffer, found.version),
      this.#store.history(buffer, found.version),
    ]);
    return { version: published(found), shapes, history: history.map(published) };
  }

  /** Always makes the next version, even when no task is new, so that a run's versions count its commits. */
  async commit({ buffer, parent_version, tasks }: RequestOf<"commit">): Promise<CommitResponse> {
    const parent = await this.#find(buffer, parent_version);
    const checked = await this.#admission.commit(tasks);
    return (await this.#publish(parent, checked)) ?? (await this.#conflict(parent));
  }

  /** Makes the buffer if need be, and commits the valid rows of a file. */
  async import(request: RequestOf<"import_buffer">): Promise<ResponseOf<"import_buffer">> {
    const { buffer, content = "", content_base64, encoding, parent_version } = request;
    if (content_base64 === undefined) return this.#import(buffer, content, parent_version);
    const text = decodeText(Buffer.from(content_base64, "base64"), { name: "The file", encoding });
    return this.#import(buffer, text, parent_version);
  }

  async #import(buffer: string, content: string, parent_version?: number): Promise<CommitResponse> {
    checkName(buffer);
    const check = await this.#admission.file(content);
    if (!parent_version) await this.create({ buffer });
    const named = parent_version === undefined ? undefined : await this.#find(buffer, parent_version);
    const checked = await check();
    if (named) return (await this.#publish(named, checked)) ?? (await this.#conflict(named));
    for (;;) {
      const response = await this.#publish(await this.#find(buffer), checked);
      if (response) return response;
    }
  }

  async branch({ buffer, version, name }: RequestOf<"branch">): Promise<ResponseOf<"branch">> {
    checkName(name);
    const origin = await this.#find(buffer, version);
    if (!(await this.#store.branch(buffer, origin.version, name))) {
      const taken = await this.#find(name);
      const repeat = name !== buffer && taken.version === origin.version && taken.digest === origin.digest;
      if (!repeat) throw new GymError("CONFLICT", `a buffer named "${name}" exists; choose another name`);
    }
    return { version: { ...published(origin), buffer: name } };
  }

  /** Tasks by mode, and within a mode in the order added. */
  async export(request: RequestOf<"export_buffer">): Promise<ResponseOf<"export_buffer">> {
    const { buffer, mode, offset = 0, limit = PAGE } = request;
    const modes = MODES.filter((name) => !mode || name === mode);
    if (modes.length === 0) throw new GymError("INVALID_REQUEST", `mode must be one of ${MODES.join(", ")}`);
    const found = await this.#find(buffer, request.version);
    const tasks: Task[] = [];
    let total = 0;
    for (const name of modes) {
      const size = found.sizes[name] ?? 0;
      const first = Math.max(0, offset - total);
      const length = Math.min(size - first, Math.min(limit, PAGE) - tasks.length);
      const positions = Array.from({ length }, (_, i) => first + i);
      tasks.push(...(await this.tasksAt(buffer, name, positions)));
      total += size;
    }
    return { version: published(found), tasks, total };
  }

  async pin(buffer: string, version?: number): Promise<PinnedBuffer> {
    const number = version ?? (await this.#latest(buffer));
    const key = `${number} ${buffer}`;
    const known = this.#pins.get(key);
    if (known) return known;
    const found = await this.#find(buffer, number);
    const earlierSizes = found.version === 0 ? {} : (await this.#find(buffer, found.version - 1)).sizes;
    const pinned = { ...published(found), earlierSizes };
    this.#pins.set(key, pinned);
    return pinned;
  }

  async tasksAt(buffer: string, mode: Mode, positions: readonly number[]): Promise<Task[]> {
    if (positions.length === 0) return [];
    const read = (all: readonly number[]): Promise<BufferTask[]> => this.#store.tasksAt(buffer, mode, all);
    return (await this.#taskReads.get(`${mode} ${buffer}`, positions, read)).map(({ task }) => task as Task);
  }

  async has(buffer: string, version: number, hash: string): Promise<boolean> {
    return (await this.#store.known(buffer, version, [hash])).length > 0;
  }

  async #latest(buffer: string): Promise<number> {
    const [number] = await this.#latestReads.get(buffer, [null], async (askers) => {
      const { version } = await this.#find(buffer);
      return askers.map(() => version);
    });
    return number as number;
  }

  /** Publishes the version after `parent`. Gives nothing when a different commit got there first. */
  async #publish(parent: StoredVersion, checked: CheckedEntries): Promise<CommitResponse | undefined> {
    const { buffer } = parent;
    const hashes = checked.tasks.map((task) => task.hash);
    const known = new Set(await this.#store.known(buffer, parent.version, hashes));
    const fresh = checked.tasks.filter((task) => !known.has(task.hash));
    const next = successor(parent, fresh, digest(checked.tasks));
    if (!(await this.#store.publish(next, fresh))) {
      const winner = await this.#find(buffer, next.version);
      if (winner.commitKey !== next.commitKey) return undefined;
    }
    let duplicates = 0;
    for (const entry of checked.accepted) {
      if (entry.every((hash) => known.has(hash))) duplicates++;
      for (const hash of entry) known.add(hash);
    }
    return {
      version: published(next),
      accepted: checked.accepted.length,
      duplicates,
      refused: checked.refused,
    };
  }

  async #conflict({ buffer, version }: StoredVersion): Promise<never> {
    const latest = (await this.#find(buffer)).version;
    throw new GymError(
      "CONFLICT",
      `other tasks were already committed on version ${version} of buffer "${buffer}"; ` +
        `commit on its latest version, ${latest}, or branch from version ${version}`,
      { details: { latest_version: latest } },
    );
  }

  async #find(buffer: string, version?: number): Promise<StoredVersion> {
    checkName(buffer);
    const found = await this.#store.version(buffer, version);
    if (found) return found;
    const newest = await this.#store.version(buffer);
    throw new GymError(
      "NOT_FOUND",
      newest
        ? `buffer "${buffer}" has no version ${version}; its latest is ${newest.version}`
        : `there is no buffer named "${buffer}"; make it with \`zerogym buffer create\``,
    );
  }
}

function checkName(name: string): void {
  if (NAME.test(name)) return;
  throw new GymError(
    "INVALID_REQUEST",
    "a buffer's name has up to 128 letters, digits, dots, dashes and underscores, and starts with a letter or digit",
  );
}

/** The digest chains the tasks of each commit, not the buffer's name, so a branch keeps it. */
function successor(parent: BufferVersion, tasks: readonly BufferTask[], commitKey: string): StoredVersion {
  const count = (mode: Mode): number =>
    (parent.sizes[mode] ?? 0) + tasks.filter((task) => task.mode === mode).length;
  return {
    buffer: parent.buffer,
    version: parent.version + 1,
    digest: digest([parent.digest, tasks.map(({ task }) => task)]),
    sizes: Object.fromEntries(MODES.map((mode) => [mode, count(mode)])),
    added: tasks.length,
    commitKey,
  };
}

function published({ buffer, version, digest, sizes, added }: BufferVersion): BufferVersion {
  return { buffer, version, digest, sizes, added };
}
