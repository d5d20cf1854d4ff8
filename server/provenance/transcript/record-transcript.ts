import * as z from 'zod';
import { notFound, Refusal } from '../../model/errors';
import { ById } from '../../model/fields';
import { limits } from '../../model/limits';
import { TimedEntry } from '../../model/transcript';
import { mayActFor } from '../../engine/authorisation/ownership';
import { commit } from '../../platform/commit';
import { verb } from '../../platform/verb';
import { storeSpans } from '../spans/store-spans';
import { entrySpan } from './entry-span';

/** It is accepted from an attempt that has ended too, since what an agent did last is what a person looks for. */
export const recordTranscript = verb({
  summary: "Add messages and tool calls to an attempt's transcript, or replace running ones",
  allow: ['daemon', 'attempt'],
  input: ById.extend({ items: z.array(TimedEntry).max(limits.batchItems) }),
  output: z.object({ stopped: z.string().nullable().describe('Why the attempt has ended, if it has') }),
  run: (ctx, { id, items }) =>
    commit(ctx, async (tx) => {
      const where = { id };
      const attempt = await tx.db.attempt.findUnique({
        where,
        select: { externalId: true, daemon: { select: { tokenId: true } } },
      });
      if (!attempt?.daemon || attempt.externalId !== null) throw notFound('attempt', id);
      if (!mayActFor(ctx.principal, { id, daemon: attempt.daemon }))
        throw new Refusal('forbidden', `Attempt ${id} is not yours.`);

      await storeSpans(
        tx,
        ctx,
        items.map((entry, place) => entrySpan(id, entry, tx.now, place)),
      );
      const select = { outcome: true, error: true };
      const { outcome, error } = await tx.db.attempt.findUniqueOrThrow({ where, select });
      return { stopped: outcome && (error ?? `The attempt has ended as ${outcome}.`) };
    }),
});
