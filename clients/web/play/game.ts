// The episode that the visitor plays, with its forks.

import { messageOf } from "../../../envs/core/errors.js";
import { canonicalJson } from "../../../envs/core/json.js";
import type {
  Client,
  Episode,
  Json,
  JsonObject,
  Observation,
  ResetSettings,
} from "../../typescript/browser.js";
import { type Story, storyOfReset, withDetails, withStep } from "../episode/story.js";
import { Kept } from "../kept.js";
import type { Explain } from "../parts/form-words.js";
import { revealResult } from "../parts/reveal.js";
import type { Draft } from "../parts/schema-fields.js";
import { go, viewLink } from "../route.js";

export interface Line {
  readonly name: string;
  readonly episode: Episode;
  readonly story: Story;
  /** What its action form holds. It outlives the form. */
  readonly form: Kept<{ move: string; tool: string; drafts: Readonly<Record<string, Draft>> }>;
}

interface Game {
  readonly lines: readonly Line[];
  readonly current: number;
  readonly busy: boolean;
  readonly error?: { readonly during: "start" | "play"; readonly message: string };
}

const PLAYER = "by hand";

export const game = new Kept<Game>({ lines: [], current: 0, busy: false });

function newLine(name: string, episode: Episode, story: Story): Line {
  return { name, episode, story, form: new Kept({ move: "use_tool", tool: "", drafts: {} }) };
}

/** Makes one change at a time. True when it was made. */
async function change(
  during: "start" | "play",
  explain: Explain,
  work: () => Promise<Partial<Game>>,
): Promise<boolean> {
  if (game.value.busy) return false;
  game.update({ busy: true, error: undefined });
  try {
    game.update({ ...(await work()), busy: false });
    return true;
  } catch (error) {
    game.update({ error: { during, message: explain(error) }, busy: false });
    return false;
  }
}

/** `settings` may throw, to report a form that is not filled in right. With `copied`, the open lines stay. */
export function start(
  client: Client,
  env: string,
  settings: () => ResetSettings,
  explain: Explain,
  copied?: Story,
) {
  return change("start", explain, async () => {
    const episode = await client.reset(env, { ...settings(), notes: { agent: PLAYER } });
    let story = storyOfReset(episode, PLAYER);
    try {
      if (copied) await checkSameTask(copied, episode);
      for (const { action, external_verdict: verdict, notes } of copied?.steps ?? []) {
        story = withStep(story, { ...(await episode.step(action, { verdict, notes })), action, notes });
      }
    } catch (error) {
      void episode.close();
      throw error;
    }
    const kept = copied ? game.value.lines : [];
    if (!copied) for (const line of game.value.lines) void line.episode.close();
    const name = kept.length > 0 ? `Fork ${kept.length}` : "Original";
    return {
      lines: [...kept, newLine(name, episode, await withDetails(story, episode))],
      current: kept.length,
    };
  });
}

/** A seed can yield another task once a generator or a file has changed. */
async function checkSameTask({ spec, task, opening }: Story, episode: Episode): Promise<void> {
  const asked = ({ question, prompt }: Observation): Json => question ?? prompt;
  const [was, is] = task
    ? [task, (await episode.record()).task]
    : [asked(opening), asked(episode.observation)];
  if (canonicalJson(was) === canonicalJson(is ?? null)) return;
  throw new Error(
    `Seed ${spec.seed} gives another task here than in the record, which grader revision ${spec.grader_revision} of ${spec.env} wrote, so it cannot be forked.`,
  );
}

/** Opens the Play view on a copy of another episode, with its first `stepCount` steps. */
export function takeOver(client: Client, story: Story, stepCount: number): void {
  const { spec, steps } = story;
  void start(client, spec.env, () => ({ seed: spec.seed, options: spec.options }), messageOf, {
    ...story,
    steps: steps.slice(0, stepCount),
  }).then(revealResult);
  go(viewLink("play"));
}

export function act(line: Line, read: () => JsonObject, explain: Explain): Promise<boolean> {
  return change("play", explain, async () => {
    const action = read();
    const outcome = await line.episode.step(action);
    const story = await withDetails(withStep(line.story, { ...outcome, action }), line.episode);
    return { lines: game.value.lines.map((other) => (other === line ? { ...line, story } : other)) };
  });
}

export function fork(line: Line, stepCount: number): Promise<boolean> {
  return change("play", messageOf, async () => {
    const { lines } = game.value;
    const episode = await line.episode.fork(stepCount);
    const story = { ...line.story, id: episode.id, steps: line.story.steps.slice(0, stepCount), live: true };
    return {
      lines: [...lines, newLine(`Fork ${lines.length}`, episode, await withDetails(story, episode))],
      current: lines.length,
    };
  });
}
