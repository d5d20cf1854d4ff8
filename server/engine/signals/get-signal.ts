import { notFound, Refusal } from '../../model/errors';
import { ById } from '../../model/fields';
import { Signal } from '../../model/signal';
import { verb } from '../../platform/verb';
import { isPerson, mayActAs, wasSentBy } from '../authorisation/ownership';
import { toSignal } from '../readers/signal';

export const getSignal = verb({
  summary: 'Read a signal',
  allow: ['viewer', 'daemon'],
  input: ById,
  output: Signal,
  async run({ db, clock, principal }, { id }) {
    const row = await db.signal.findUnique({ where: { id } });
    if (!row) throw notFound('signal', id);
    const signal = toSignal(row, clock.now());
    if (isPerson(principal) || (await wasSentBy(db, principal, row))) return signal;
    const holder = signal.holderId && (await db.daemon.findUnique({ where: { id: signal.holderId } }));
    if (holder && mayActAs(principal, holder)) return signal;
    throw new Refusal('forbidden', `This token neither sent signal ${id} nor was given it.`);
  },
});
