import { perServer, type Services } from './context';

/**
 * Lets concurrent callers share one run of `work`. Nobody joins a run that has already begun, since that may
 * have read before a write which the caller has seen acknowledged: all who arrive meanwhile share the next.
 */
export function sharedRun<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let current: Promise<unknown> = Promise.resolve();
  let next: Promise<Result> | undefined;

  return () => {
    if (!next) {
      next = current.then(() => {
        next = undefined;
        return work();
      });
      // Holds on to no result, which can be large.
      current = next.then(
        () => {},
        () => {},
      );
    }
    return next;
  };
}

/** A read that all callers of one server share in that way. */
export function sharedRead<Result>(read: (services: Services) => Promise<Result>) {
  const runOf = perServer((services) => sharedRun(() => read(services)));
  return (services: Services) => runOf(services)();
}
