import { returnOf } from "../episode/story.js";
import { Transcript } from "../episode/transcript.js";
import { decimal } from "../format.js";
import { Kept, useKept } from "../kept.js";
import { Form, Segments } from "../parts/fields.js";
import type { Explain } from "../parts/form-words.js";
import { revealResult } from "../parts/reveal.js";
import { Busy, Empty, Failure } from "../parts/states.js";
import { recordLink } from "../route.js";
import type { Session } from "../session.js";
import { envOf, NEW_SETUP, SetupFields, settingsOf } from "../setup/setup.js";
import { ActionForm } from "./action-form.js";
import { fork, game, start } from "./game.js";

const setup = new Kept(NEW_SETUP);

export function PlayView({ session }: { session: Session }) {
  const { lines, current, busy, error } = useKept(game);
  const chosen = useKept(setup);
  const line = lines[current];
  const begin = async (explain: Explain): Promise<void> => {
    await start(session.client, envOf(chosen, session), () => settingsOf(chosen, session), explain);
    revealResult();
  };

  return (
    <div class="columns">
      <Form class="card side" label="Play" onSubmit={begin}>
        <h1>Play</h1>
        <SetupFields session={session} setup={setup} />
        <button type="submit" class="primary" aria-disabled={busy}>
          Start episode
        </button>
      </Form>
      <div class="stack result">
        {error?.during === "start" && <Failure message={`The episode could not start: ${error.message}`} />}
        {lines.length > 1 && (
          <Segments
            label="Forks"
            value={String(current)}
            choices={lines.map(({ name, story }, index) => [
              String(index),
              `${name} (return ${decimal(returnOf(story))})`,
            ])}
            onChange={(index) => game.update({ current: Number(index), error: undefined })}
          />
        )}
        {line && (
          <Transcript
            story={line.story}
            onFork={(steps) => fork(line, steps)}
            tools={!line.story.live && <a href={recordLink(line.story.id)}>Open its record</a>}
          >
            {error?.during === "play" && <Failure message={error.message} />}
            {line.story.live ? (
              <ActionForm key={line.story.id} session={session} line={line} busy={busy} />
            ) : (
              <p class="muted ended">The episode has ended. Fork at any step to try another action.</p>
            )}
          </Transcript>
        )}
        {!line && busy && <Busy>Starting…</Busy>}
        {!line && !busy && !error && (
          <Empty title="Play it yourself">
            You see what a model would see. Take a step, read its reward, and fork to try another action.
          </Empty>
        )}
      </div>
    </div>
  );
}
