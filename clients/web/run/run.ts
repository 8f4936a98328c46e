// The episode that an agent plays in the browser.

import { messageOf } from "../../../envs/core/errors.js";
import { type Baseline, baselineAgent, modelAgent, playEpisode } from "../../agents/index.js";
import type { Client, Episode, ResetSettings } from "../../typescript/browser.js";
import { type Story, storyOfReset, withDetails, withStep } from "../episode/story.js";
import { Kept } from "../kept.js";
import type { Explain } from "../parts/form-words.js";
import { NO_CHATS, relayModel } from "./relay-model.js";

export type AgentName = Baseline | "model";

interface Run {
  readonly story?: Story;
  readonly error?: string;
  /** Present while it runs. */
  readonly stop?: () => void;
}

/** A model-free agent is done in milliseconds. This pause after each step lets the eye follow. */
const PACE_MS = 300;

export const run = new Kept<Run>({});
/** Kept apart, so that text which streams in does not draw the steps again. */
export const chats = new Kept(NO_CHATS);

/** `settings` may throw, to report a form that is not filled in right. */
export async function startRun(
  client: Client,
  env: string,
  name: AgentName,
  settings: () => ResetSettings,
  explain: Explain,
): Promise<void> {
  if (run.value.stop) return;
  const controller = new AbortController();
  const { signal } = controller;
  let story: Story | undefined;
  let opened: Episode | undefined;
  let error: string | undefined;
  chats.set(NO_CHATS);
  run.set({ stop: () => controller.abort() });
  try {
    const agent =
      name === "model"
        ? modelAgent(await relayModel(signal, (progress) => chats.set(progress)), env)
        : baselineAgent(name, env);
    const { episode } = await playEpisode(client, agent, {
      ...settings(),
      env,
      signal,
      onReset(episode) {
        opened = episode;
        story = storyOfReset(episode, agent.label);
        run.update({ story });
      },
      async onStep({ action, outcome, reasoning, calls }) {
        if (!story || !opened) return;
        story = await withDetails(
          withStep(story, { ...outcome, action, notes: { reasoning, calls } }),
          opened,
        );
        run.update({ story });
        if (story.live && !calls) await new Promise((resolve) => setTimeout(resolve, PACE_MS));
      },
    });
    await episode.close();
  } catch (caught) {
    if (!signal.aborted) error = (story ? messageOf : explain)(caught);
  }
  // When one of several chats fails, the others are still running.
  controller.abort();
  run.set({ story: story && { ...story, live: false }, error });
}
