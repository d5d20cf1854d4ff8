import * as z from 'zod';
import { Nothing, Time } from '../../model/fields';
import { before } from '../../platform/clock';
import { verb } from '../../platform/verb';
import { personOf, visitGapMs } from './visits';

export const noteVisit = verb({
  summary: 'Say that the caller is here. Once they have been away for half an hour, their report begins now',
  allow: ['viewer'],
  input: Nothing,
  output: z.object({ leftAt: Time.nullable().describe('When their visit before this one ended') }),
  async run({ db, clock, principal }) {
    const now = clock.now();
    const [{ leftAt }] = await db.$queryRaw<[{ leftAt: Date | null }]>`
      INSERT INTO visit (person, "seenAt") VALUES (${personOf(principal)}, ${now}::timestamptz)
      ON CONFLICT (person) DO UPDATE SET "seenAt" = greatest(visit."seenAt", excluded."seenAt"),
        "leftAt" = CASE WHEN visit."seenAt" < ${before(now, visitGapMs)}::timestamptz
          THEN visit."seenAt" ELSE visit."leftAt" END
      RETURNING "leftAt"`;
    return { leftAt: leftAt?.toISOString() ?? null };
  },
});
