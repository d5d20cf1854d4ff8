import { notFound, Refusal } from '../../model/errors';
import type { Principal } from '../../platform/context';
import { lockNames } from '../../platform/database';
import type { Daemon, Prisma } from '../../platform/generated/client';
import type { Tx } from '../../platform/transaction';
import { mayActAs } from '../authorisation/ownership';

/** Locks daemon names, so that no new generation of them can register until the transaction ends. */
export const lockDaemonNames = (tx: Tx, names: string[]) =>
  lockNames(
    tx.db,
    names.map((name) => `daemon:${name}`),
  );

export const lockDaemons = (tx: Tx, where: Prisma.Sql) =>
  tx.db.$queryRaw<Daemon[]>`SELECT * FROM daemon d WHERE ${where} ORDER BY id FOR NO KEY UPDATE`;

/** The daemon that was asked for, if there is one and the caller may act as it. */
export function ownDaemon<Row extends Pick<Daemon, 'tokenId' | 'sourceId'>>(
  principal: Principal,
  id: string,
  daemon: Row | null | undefined,
): Row {
  if (!daemon || daemon.sourceId) throw notFound('daemon', id);
  if (!mayActAs(principal, daemon))
    throw new Refusal('forbidden', `Daemon ${id} was registered with another token.`);
  return daemon;
}

export const ofDaemon = ({ name, generation }: Pick<Daemon, 'name' | 'generation'>) => ({ name, generation });

export const actorOf = ({ name, generation }: Pick<Daemon, 'name' | 'generation'>) =>
  `${name} #${generation}`;

export const aboutDaemon = (daemon: Daemon) => ({ daemonId: daemon.id, actor: actorOf(daemon) });
