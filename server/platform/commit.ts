import { Refusal } from '../model/errors';
import { limits } from '../model/limits';
import { before } from './clock';
import type { Context } from './context';
import { seal, sha256, unseal } from './secrets';
import { transact, type Tx } from './transaction';

/**
 * A verb's writing transaction, whose value is the verb's answer. If the request carried an
 * `Idempotency-Key`, the answer commits together with the effect, and a repeat gets that answer instead.
 */
export function commit<Answer>(
  ctx: Context,
  work: (tx: Tx) => Promise<Answer>,
  worthSaving: (answer: Answer) => boolean = () => true,
): Promise<Answer> {
  const { principal, idempotency } = ctx;
  if (!idempotency) return transact(ctx, principal.actor, work);

  const { key, path, digest } = idempotency;
  const id = sha256([principal.secret, path, key].join('\n'));
  return transact(ctx, principal.actor, async (tx) => {
    // A repeat waits here for the first, and then reads in a snapshot that can see its answer.
    await tx.db.$executeRaw`SELECT pg_advisory_xact_lock(hashtextextended(${id}, 0))`;
    const saved = await tx.db.savedAnswer.findUnique({ where: { id } });
    if (saved && saved.createdAt > before(tx.now, limits.savedAnswerMs)) {
      if (saved.digest !== digest) {
        throw new Refusal('idempotency_mismatch', 'This Idempotency-Key was first used with another body.');
      }
      return JSON.parse(unseal(saved.answer, principal.secret)) as Answer;
    }

    const answer = await work(tx);
    if (worthSaving(answer)) {
      const data = { digest, answer: seal(JSON.stringify(answer), principal.secret), createdAt: tx.now };
      await tx.db.savedAnswer.upsert({
        where: { id },
        create: { id, ...data },
        update: data,
        select: { id: true },
      });
    }
    return answer;
  });
}
