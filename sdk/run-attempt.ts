import { limits } from '../server/model/limits';
import { clip } from '../server/model/text';
import { Attempt, type Host } from './attempt';
import type { DaemonOptions } from './daemon-options';
import { hasCode, messageOf } from './errors';
import type { Ending, Holding } from './holding';
import type { Settler } from './settler';

type Runner = Host & Pick<DaemonOptions, 'run' | 'onEnd'> & { settler: Settler };

/** Runs the handler, and reports how it ended, for as long as it takes the server to hear. */
export async function runAttempt(runner: Runner, holding: Holding): Promise<void> {
  const attempt = new Attempt(holding, runner, await runner.inbox.give(holding));
  try {
    holding.abortSignal.throwIfAborted();
    const result = await runner.run(attempt);
    holding.ending ??= { outcome: 'completed', result };
  } catch (error) {
    holding.ending ??= failure(messageOf(error));
  }

  const { ending } = holding;
  await holding.flush();
  // Before the ending, because finishing a task cancels its open signals.
  if (ending.outcome === 'completed' || ending.outcome === 'waiting')
    for (const signal of holding.given.values()) await runner.inbox.acknowledge(signal).catch(() => {});

  const reported = await report(runner, attempt.id, ending).catch((error: unknown) =>
    report(runner, attempt.id, failure(`It could not be reported as ${ending.outcome}: ${messageOf(error)}`)),
  );
  runner.onEnd?.(attempt, reported);
}

const words = (text: string) => clip(text, limits.errorLength);
const failure = (error: string): Ending => ({ outcome: 'failed', error: words(error) });

async function report({ client, settler }: Runner, attemptId: string, ending: Ending): Promise<Ending> {
  const { attempts } = client;
  try {
    if (ending.outcome === 'completed' || ending.outcome === 'failed')
      await settler.settle({ attemptId, ...ending });
    else if (ending.outcome === 'blocked') await attempts.block(attemptId, words(ending.reason));
    else if (ending.outcome === 'waiting') await attempts.wait(attemptId, ending.for);
    else if (ending.outcome === 'released')
      await attempts.release(attemptId, {
        retryAfterMs: ending.retryAfterMs,
        backOff: true,
        reason: ending.reason && words(ending.reason),
      });
    return ending;
  } catch (error) {
    if (!hasCode(error, 'lease_lost')) throw error;
    return {
      outcome: 'lost',
      reason: `The server had ended the attempt, so it did not count as ${ending.outcome}.`,
    };
  }
}
