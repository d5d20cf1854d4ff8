import { setTimeout } from 'node:timers/promises';
import * as z from 'zod';
import { Refusal } from '../../model/errors';
import { duration } from '../../model/text';
import { faultOf } from '../../model/words';
import type { SourceResult } from '../adapter';
import { type Api, CallFailed } from './api';
import type { Call } from './calls';
import type { Mask } from './masking';
import { endedWell, hasEnded, Run } from './records';
import { readFault } from './run-log';

const lookMs = 500;

/** Looks again and again until something is found, and once more when the time is up. */
export async function lookFor<Found>(
  waitMs: number,
  look: () => Promise<Found | undefined>,
): Promise<Found | undefined> {
  for (const until = Date.now() + waitMs; ; await setTimeout(Math.min(lookMs, waitMs / 4))) {
    const isLast = Date.now() >= until;
    const found = await look();
    if (found !== undefined || isLast) return found;
  }
}

const Skipped = z.object({
  status: z.literal('skipped'),
  message: z.string().nullish(),
  reason: z.string().nullish(),
});

/** Makes calls, and remembers which, so that a failure can say how far it got. */
export class Caller {
  readonly #made: Call[] = [];
  /** What Paperclip said when it took a call with a 2xx, and did nothing. */
  declined: string | undefined;

  constructor(private readonly api: Api) {}

  async make(call: Call): Promise<void> {
    const skipped = Skipped.safeParse(await this.api.call(call.method, call.path, call.body)).data;
    if (skipped) this.declined = skipped.message ?? skipped.reason ?? 'It skipped the wake-up.';
    this.#made.push(call);
  }

  /** For `.catch`. A call that got no answer may still have been carried out. */
  readonly failure = (error: unknown): SourceResult => {
    if (!(error instanceof Refusal)) throw error;
    const isUnsure = error instanceof CallFailed && error.httpStatus === undefined;
    const made = this.#made.map(({ does }) => does).join('; ');
    const lead = made ? `It got this far: ${made}. ` : '';
    return {
      outcome: 'failed',
      detail: `${lead}${error.message}${isUnsure ? ' What came of it is unknown.' : ''}`,
    };
  };

  nothingStarted(waitMs: number): SourceResult {
    const why = this.declined ? `. It says: ${this.declined}` : ` in ${duration(waitMs)}.`;
    return {
      outcome: 'failed',
      detail: `It did not work: Paperclip took the calls, and started no run${why}`,
    };
  }
}

/** A cause that is still there mostly ends the new run at once. */
const settleMs = 3000;

/** What to report of a run that an action has started. */
export async function resultOfRun(api: Api, runId: string, mask: Mask): Promise<SourceResult> {
  const read = () => api.get(`/heartbeat-runs/${runId}`, Run);
  const run =
    (await lookFor(settleMs, () => read().then((run) => (hasEnded(run) ? run : undefined)))) ??
    (await read());
  if (!hasEnded(run) || endedWell(run))
    return { outcome: 'applied', detail: `A new run has started${hasEnded(run) ? ', and ended well' : ''}.` };
  const fault = (await readFault(api, run, mask)) ?? mask(run.error ?? run.status);
  return { outcome: 'failed', detail: `A new run started, and ended as ${run.status}: ${faultOf(fault)}` };
}
