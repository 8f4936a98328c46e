import { type Reply, wellFormed } from "./protocol.js";

/** What one run prints, up to its limit. */
export class Printed {
  readonly #limit: number;
  #text = "";
  #bytes = 0;

  constructor(limitBytes: number) {
    this.#limit = limitBytes;
  }

  get text(): string {
    return wellFormed(this.#text);
  }

  /** Gives the run's ending once it has printed too much. */
  add(text: string): Reply | undefined {
    this.#text += text;
    this.#bytes += Buffer.byteLength(text);
    if (this.#bytes <= this.#limit) return undefined;
    // A streaming decoder holds back a character that the cut has split.
    this.#text = new TextDecoder().decode(Buffer.from(this.#text).subarray(0, this.#limit), { stream: true });
    return { kind: "too_large", text: `The code printed more than ${this.#limit} bytes.` };
  }
}
