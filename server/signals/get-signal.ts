import { Refusal } from '../model/errors';
import { ById } from '../model/fields';
import { Signal } from '../model/signal';
import { verb } from '../platform/verb';
import { isPerson, mayActAs } from '../views/reach';
import { loadSignal } from '../views/signal';

export const getSignal = verb({
  summary: 'Read a signal',
  allow: ['viewer', 'daemon'],
  input: ById,
  output: Signal,
  async run({ db, clock, principal }, { id }) {
    const signal = await loadSignal(db, id, clock.now());
    if (isPerson(principal) || signal.from === principal.actor) return signal;
    const holder = signal.holderId && (await db.daemon.findUnique({ where: { id: signal.holderId } }));
    if (holder && mayActAs(principal, holder)) return signal;
    throw new Refusal('forbidden', `This token neither sent signal ${id} nor was given it.`);
  },
});
