import { existsSync } from "node:fs";
import { mkdir, readFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { messageOf } from "../../../envs/core/errors.js";
import { differences, type JsonObject } from "../../../envs/core/json.js";
import { readResults, replaceFile } from "../bench/folder.js";

export const JOURNAL = "progress.json";

/** Names a run's version and its folder. The first is number 0. */
export function versionId(folder: string, number: number): string {
  return `${basename(resolve(folder))}-v${number}`;
}

type Content = { readonly setup: JsonObject; readonly done: Record<string, unknown> };

/** What a run has settled. A run that is started again takes the same path, and pays for none of it twice. */
export class Journal {
  readonly #file: string;
  readonly #content: Content;
  /** Saves take turns, since work can end at the same time. */
  #saved = Promise.resolve();

  private constructor(file: string, content: Content) {
    this.#file = file;
    this.#content = content;
  }

  /** Refuses a folder whose run has another setup, or was judged by another grader `revision`. */
  static async open(folder: string, setup: JsonObject, revision: number): Promise<Journal> {
    const file = join(folder, JOURNAL);
    if (!existsSync(file)) {
      const content = { setup, done: {} };
      await mkdir(folder, { recursive: true });
      await replaceFile(file, JSON.stringify(content));
      return new Journal(file, content);
    }
    const content: Content = await readFile(file, "utf8")
      .then(JSON.parse)
      .catch((error) => {
        throw new Error(`Cannot read ${file} (${messageOf(error)}). Give --out a new folder.`);
      });
    // An earlier release kept the name as it was typed, and only the records say which version it meant.
    const [played] = await readResults(join(folder, versionId(folder, 0)));
    const env = played?.env ?? content.setup.env;
    if (env !== setup.env) {
      throw new Error(
        `${folder} holds a run of ${env}, not of ${setup.env}. Give --out a new folder; --instructions starts from one of its versions.`,
      );
    }
    if (played && played.grader_revision !== revision) {
      throw new Error(
        `${folder} holds a run that grader revision ${played.grader_revision} of ${env} judged, and its scores do not compare with those of revision ${revision}. Give --out a new folder; --instructions starts from one of its versions.`,
      );
    }
    const changed = differences({ ...content.setup, env }, setup).map(({ path }) => path);
    if (changed.length === 0) return new Journal(file, content);
    throw new Error(`${folder} holds a run that differs in ${changed.join(", ")}. Give --out a new folder.`);
  }

  /** Gives what `work` gave under this key before, or runs it and keeps its result. */
  async once<T>(key: string, work: () => Promise<T>): Promise<T> {
    const { done } = this.#content;
    if (!(key in done)) {
      done[key] = await work();
      this.#saved = this.#saved.then(() => replaceFile(this.#file, JSON.stringify(this.#content)));
      await this.#saved;
    }
    return done[key] as T;
  }
}
