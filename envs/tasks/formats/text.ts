// Turns the bytes of a user's file into text: as its byte order mark says, in the encoding named, or as UTF-8.
import { readFile } from "node:fs/promises";
import { TextDecoder } from "node:util";
import { GymError, messageOf } from "../../core/errors.js";
import { encodingFor, knownEncoding } from "./encodings.js";

export type TextSource = {
  /** What messages call the file. They start with it. */
  readonly name: string;
  /** An encoding that the user named, such as `gbk`. A byte order mark overrules it. */
  readonly encoding?: string | undefined;
  /** Whether the file holds settings, and so is read before any encoding is named. */
  readonly settings?: boolean;
};

const MARKS = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };
const MARK_BYTES = 3;

/** Each of `encodings` is `NAME` or `PATH=NAME`. */
export async function readText(path: string, encodings?: string | readonly string[]): Promise<string> {
  const bytes = await readFile(path).catch((error: unknown) => {
    throw new Error(`cannot read ${path}: ${messageOf(error)}`);
  });
  return decodeText(bytes, { name: path, encoding: encodingFor(path, encodings) });
}

export function decodeText(bytes: Uint8Array, source: TextSource): string {
  const decode = decoderFor(bytes, source);
  return decode(bytes) + decode();
}

/** `decodeText` for a file of any size, in pieces that need not end where lines do. */
export async function* decodeStream(
  chunks: AsyncIterable<Uint8Array>,
  source: TextSource,
): AsyncGenerator<string> {
  let decode: Decode | undefined;
  let start = Buffer.alloc(0);
  for await (const chunk of chunks) {
    if (decode) yield decode(chunk);
    else {
      start = Buffer.concat([start, chunk]);
      if (start.length < MARK_BYTES) continue;
      decode = decoderFor(start, source);
      yield decode(start);
    }
  }
  yield decode ? decode() : decodeText(start, source);
}

/** Takes the pieces of one file in order, and then nothing for its end. */
type Decode = (bytes?: Uint8Array) => string;

function decoderFor(start: Uint8Array, source: TextSource): Decode {
  const named = knownEncoding(source.encoding ?? "utf-8");
  const head = Buffer.from(start.subarray(0, MARK_BYTES)).toString("hex");
  const marked = Object.entries(MARKS).find(([mark]) => head.startsWith(mark))?.[1];
  const decoder = new TextDecoder(marked ?? named, { fatal: true });
  const refusal = (cause: string, example: string): GymError => {
    const naming = `, or name its encoding, as in --encoding ${example} (in Python, encoding="${example}")`;
    const fix = `save it as UTF-8${marked || source.settings ? "" : naming}`;
    return new GymError("INVALID_OPTIONS", `${source.name} ${cause}; ${fix}`);
  };
  return (bytes) => {
    let text: string;
    try {
      // Always as a stream, because otherwise some Node releases read Windows-1252 as Latin-1.
      text = decoder.decode(bytes, { stream: bytes !== undefined });
    } catch {
      throw refusal(
        `is not ${decoder.encoding.toUpperCase()} text`,
        named === "gbk" ? "windows-1252" : "gbk",
      );
    }
    if (text.includes("\0")) throw refusal("is not a text file (it has NUL bytes)", "utf-16le");
    return text;
  };
}
