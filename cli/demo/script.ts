import type { Attempt, NewTask } from '../../sdk';
import { pause } from '../../sdk/pause';

export type Handler = (attempt: Attempt) => Promise<unknown>;

/** A task of the demo, with what its scripted agent does. Any daemon can play any, so re-targeting works. */
export interface Part extends Omit<NewTask, 'queue'> {
  ref: string;
  play: Handler;
}

export interface Story {
  title: string;
  body: string;
  queue: string;
  maxCostUsd?: number;
  parts: Part[];
}

/** What the agent says that it is doing, the tool that it calls, the call's key, and the tool's output. */
type Step = [thought: string, tool: string, key: string, output: string];

/** Work that leads up to an incident is quick. Work after a fix is slow enough to watch. */
export const paceMs = { quick: 60, watched: 700 };

/** The scripted model: whatever it is asked, it takes a moment and gives the answer of the script. */
async function think(attempt: Attempt, _prompt: string, answer: string, ms: number): Promise<string> {
  await pause(ms, attempt.abortSignal);
  return answer;
}

/** One turn for each step. */
export async function perform(attempt: Attempt, steps: Step[], ms = paceMs.watched): Promise<void> {
  for (const [thought, tool, key, output] of steps) {
    await attempt.turn(async (turn) => {
      turn.summary = await think(attempt, attempt.task.title, thought, ms);
      attempt.progress(thought);
      attempt.log(tool === 'shell' ? `$ ${key}` : `${tool} ${key}`);
      attempt.log(await turn.call({ tool, key, arguments: { input: key } }, () => output));
    });
  }
}

/** A handler that runs its steps and succeeds. */
export const routine =
  (steps: Step[], output: string, ms = paceMs.watched): Handler =>
  async (attempt) => {
    await perform(attempt, steps, ms);
    const changes = latestFeedback(attempt, 'reviewer');
    return { output: changes ? `${output}\n\nRevised after review: "${changes}"` : output };
  };

/** The newest feedback from a person in that role. */
export const latestFeedback = (attempt: Attempt, source: 'operator' | 'reviewer') =>
  attempt.feedback.findLast((feedback) => feedback.source === source)?.text;
