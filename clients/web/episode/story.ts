import type { Episode, EpisodeRecord, Observation, RecordedStep, Spec } from "../../typescript/browser.js";

/** An episode as the page shows it, whether it is under way or recorded. */
export interface Story {
  readonly id: string;
  readonly spec: Spec;
  /** Who plays, where that is known. */
  readonly player?: string;
  /** What the reset gave. */
  readonly opening: Observation;
  readonly steps: readonly RecordedStep[];
  /** Whether more steps can come. */
  readonly live: boolean;
}

/** Of an episode that has taken no step. */
export function storyOfReset(episode: Episode, player: string): Story {
  return { id: episode.id, spec: episode.spec, player, opening: episode.observation, steps: [], live: true };
}

export function storyOfRecord(record: EpisodeRecord): Story {
  const { episode_id: id, spec, observation: opening, steps, status, notes } = record;
  const player = typeof notes?.agent === "string" ? notes.agent : undefined;
  return { id, spec, player, opening, steps, live: status === "open" };
}

export function withStep(story: Story, step: RecordedStep): Story {
  return { ...story, steps: [...story.steps, step], live: !step.terminated && !step.truncated };
}

export function returnOf(story: Story): number {
  return story.steps.reduce((sum, step) => sum + step.reward, 0);
}

export function latestObservation(story: Story): Observation {
  return story.steps.at(-1)?.observation ?? story.opening;
}
