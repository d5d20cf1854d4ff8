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

/** Costly reads that concurrent callers share, as `sharedRun` describes. */
export class SharedReads<Source> {
  readonly #runs = new Map<unknown, () => Promise<unknown>>();

  constructor(private readonly source: Source) {}

  /**
   * Callers that pass the same function share a run. It is not given the caller, so its result cannot depend on who
   * asks.
   */
  join<Result>(read: (source: Source) => Promise<Result>): Promise<Result> {
    const run = this.#runs.get(read) ?? sharedRun(() => read(this.source));
    this.#runs.set(read, run);
    return run() as Promise<Result>;
  }
}
