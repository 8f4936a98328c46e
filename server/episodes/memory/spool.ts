import { randomBytes } from "node:crypto";
import { closeSync, openSync, readSync, unlinkSync, writeSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { GymError, messageOf } from "../../../envs/core/errors.js";

/** A shorter text costs less to hold than to write out. */
export const SPOOLED_FROM_BYTES = 1024;
const FILE_BYTES = 64 * 2 ** 20;

type File = { readonly descriptor: number; bytes: number };

/** Where a text lies. Its file lasts for as long as anything holds one of these. */
export type Spooled = { readonly file: File; readonly start: number; readonly bytes: number };

/** Forks and waiting records share turns, so only the garbage collector knows when a file is done with. */
const closer = new FinalizationRegistry<number>((descriptor) => closeSync(descriptor));

/** Keeps texts out of memory, in temporary files that have no name and so outlive no server. */
export class Spool {
  #file: File | undefined;

  put(data: Buffer): Spooled {
    try {
      const file = this.#file && this.#file.bytes < FILE_BYTES ? this.#file : this.#open();
      const start = file.bytes;
      for (let done = 0; done < data.length; ) {
        done += writeSync(file.descriptor, data, done, data.length - done, start + done);
      }
      file.bytes += data.length;
      return { file, start, bytes: data.length };
    } catch (error) {
      const message = `old turns cannot be kept in ${tmpdir()} (${messageOf(error)}); free space there, or set TMPDIR`;
      throw new GymError("OVERLOADED", message, { cause: error });
    }
  }

  #open(): File {
    const path = join(tmpdir(), `zerogym-turns-${randomBytes(12).toString("hex")}`);
    this.#file = { descriptor: openSync(path, "wx+", 0o600), bytes: 0 };
    closer.register(this.#file, this.#file.descriptor);
    unlinkSync(path);
    return this.#file;
  }
}

export function readSpooled({ file, start, bytes }: Spooled): Buffer {
  const data = Buffer.allocUnsafe(bytes);
  readSync(file.descriptor, data, 0, bytes, start);
  return data;
}
