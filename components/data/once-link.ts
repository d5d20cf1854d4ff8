import { httpBatchStreamLink, type TRPCLink } from '@trpc/client';
import { tap } from '@trpc/server/observable';
import type { Router } from '@/server/api/trpc/router';
import { tabStorage } from '../ui/tab-storage';
import { apiFetch } from './api-fetch';

/** After this long the same request is taken to be meant anew, as a second poke of one daemon is. */
const retryWithinMs = 600_000;
const storedAs = 'unconfirmed requests';

interface Sent {
  request: string;
  key: string;
  atMs: number;
}

const unconfirmed = () =>
  (tabStorage.get<Sent[]>(storedAs) ?? []).filter(({ atMs }) => Date.now() - atMs < retryWithinMs);
const allBut = (request: string) => unconfirmed().filter((sent) => sent.request !== request);

function keyFor(request: string): string {
  const earlier = unconfirmed().find((sent) => sent.request === request);
  // `randomUUID` is missing on plain HTTP.
  const key = earlier?.key ?? crypto.getRandomValues(new Uint32Array(4)).join('-');
  tabStorage.set(storedAs, [...allBut(request), { request, key, atMs: Date.now() }]);
  return key;
}

/**
 * Sends each mutation with an `Idempotency-Key`. A request keeps its key until it is known to have succeeded, so
 * sending it again after a lost answer, even after a reload, gets the first answer and does nothing more.
 */
export const onceLink =
  (url: string): TRPCLink<Router> =>
  (runtime) => {
    const send = httpBatchStreamLink<Router>({
      url,
      // A batch has only one set of headers.
      maxItems: 1,
      headers: ({ opList: [{ context }] }) => ({ 'idempotency-key': context.key as string }),
      fetch: apiFetch,
    })(runtime);

    return ({ op, next }) => {
      const request = JSON.stringify([op.path, op.input]);
      return send({ op: { ...op, context: { key: keyFor(request) } }, next }).pipe(
        tap({ next: () => tabStorage.set(storedAs, allBut(request)) }),
      );
    };
  };
