// Each part of an episode is written out once, when it happens. The answer to a batch and the record share that
// text, so that making a record is only putting its parts end to end.

import type { JsonObject } from "../../../envs/core/json.js";
import { RELEASE } from "../../../envs/core/package-root.js";
import {
  type EpisodeStatus,
  type Outcome,
  RECORD_FORMAT,
  taskOfPrompt,
  withoutPrompt,
} from "../../../proto/record.js";
import { fieldParts, type Part, type Piece } from "../../store/records/batch.js";
import { bytesAround, rawText } from "../../store/records/raw-text.js";
import type { History, Opening, OpeningText, Turn } from "../history.js";

const HEAD = `{"format":${RECORD_FORMAT},"release":${JSON.stringify(RELEASE)},"episode_id":`;
const OBSERVATION = '{"observation":{';
const TEXT = '{"action":{"text":';
const LONG_CHARS = 4096;
const ENDINGS = [0, 1, 2, 3].map((bits) => `,"terminated":${bits % 2 === 1},"truncated":${bits > 1}`);
/** An opening keeps no longer text than this, since its options may be one large value that many share. */
const KEPT_CHARS = 2048;

/** The rollouts of a group stand side by side, and share their opening. */
let lastOpening: { readonly of: Opening; readonly text: OpeningText } | undefined;
let lastRecorded: { readonly of: Opening; readonly parts: readonly Part[] } | undefined;

/** What an outcome holds besides its prompt and its numbers, as JSON. */
export function detailsOf({ observation, reward_parts, metadata }: Outcome): string {
  return JSON.stringify({ observation: withoutPrompt(observation), reward_parts, metadata });
}

export function openingText(opening: Opening): OpeningText {
  if (opening.text) return opening.text;
  if (lastOpening?.of === opening) return lastOpening.text;
  const { observation, metadata } = opening.outcome;
  const details = JSON.stringify({ observation: withoutPrompt(observation), metadata });
  const text = { spec: JSON.stringify({ ...opening.spec, seed: undefined }), details };
  if (text.spec.length + details.length <= KEPT_CHARS) opening.text = text;
  else lastOpening = { of: opening, text };
  return text;
}

/** A step as its record holds it. A long one is bytes, which lie outside the heap and take no more room when wide. */
export function stepText(turn: Turn, details: string): Piece {
  const { action, outcome } = turn;
  const { reward, score, terminated, truncated } = outcome;
  const ending = ENDINGS[Number(terminated) + 2 * Number(truncated)];
  const rest =
    field("external_verdict", turn.verdict) +
    field("embedded", turn.embedded) +
    field("notes", turn.notes) +
    field("tokens", turn.tokens);
  const after = `,${withPrompt(outcome, details)},"reward":${reward},"score":${score}${ending}${rest}}`;
  const { text } = action;
  if (typeof text !== "string") return bytesIfLong(`{"action":${JSON.stringify(action)}${after}`);
  const tail = `${besideText(action)}}${after}`;
  return text.length < LONG_CHARS ? bytesIfLong(TEXT + rawText(text) + tail) : bytesAround(TEXT, text, tail);
}

function bytesIfLong(text: string): Piece {
  return text.length < LONG_CHARS ? text : Buffer.from(text);
}

/** The line of an episode's record. */
export function recordPieces(episode: History, status: EpisodeStatus): Part[] {
  const { identity, opening, turns } = episode;
  const { id, startedAt, notes, labels } = identity;
  const names = `${field("notes", notes)},"labels":${labels ? JSON.stringify(labels) : "{}"}`;
  const pieces = [
    `${HEAD}${JSON.stringify(id)},"started_at":${startedAt}${names},`,
    ...openingParts(opening),
  ];
  for (let index = 0; index < turns.length; index++) {
    if (index > 0) pieces.push(",");
    pieces.push(turns.textAt(index));
  }
  pieces.push(`],"status":"${status}","score":${episode.score},"return":${finite(turns.total)}}`);
  return pieces;
}

function openingParts(opening: Opening): readonly Part[] {
  if (lastRecorded?.of === opening) return lastRecorded.parts;
  const { spec, details } = openingText(opening);
  const { outcome, task = taskOfPrompt(outcome.observation), embedded } = opening;
  const parts = [
    `"spec":{"seed":${opening.spec.seed},`,
    // A caller's own task is among its options.
    ...fieldParts({ ...opening.spec, seed: undefined }, spec),
    "},",
    ...fieldParts({ task, embedded }),
    `,${withPrompt(outcome, details)},"steps":[`,
  ];
  lastRecorded = { of: opening, parts };
  return parts;
}

function besideText(action: JsonObject): string {
  let fields = "";
  for (const key in action)
    if (key !== "text") fields += field(JSON.stringify(key).slice(1, -1), action[key]);
  return fields;
}

/** The fields of `details`, with the prompt back in the observation. */
function withPrompt({ observation }: Outcome, details: string): string {
  const rest = details.slice(OBSERVATION.length, -1);
  return `"observation":{"prompt":${rawText(observation.prompt)}${rest.startsWith("}") ? "" : ","}${rest}`;
}

function field(name: string, value: unknown): string {
  return value === undefined ? "" : `,"${name}":${JSON.stringify(value)}`;
}

/** Finite rewards can still add up to more than a double holds. */
function finite(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}
