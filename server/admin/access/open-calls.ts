import { Refusal } from '../../model/errors';
import type { Services } from '../../platform/context';
import { groupBy } from '../../platform/group';
import { authenticate, type Credential } from './authenticate';

/** Open calls are also checked on a timer, because a hint can be lost and none is sent when a session expires. */
const recheckMs = 10_000;

/** The calls under way. A stream or a long poll is authenticated once, and must not outlast its credential. */
export class OpenCalls {
  readonly #calls = new Map<AbortController, Credential>();
  readonly #closing = new AbortController();

  constructor(private readonly services: Services) {
    void this.#watch();
  }

  /** Open a call before authenticating it, so that no revocation falls between the two. */
  open(credential: Credential): { signal: AbortSignal; end: () => void } {
    const call = new AbortController();
    this.#calls.set(call, credential);
    const end = () => {
      this.#calls.delete(call);
      call.abort(null);
    };
    return { signal: call.signal, end };
  }

  close(): void {
    this.#closing.abort();
    for (const call of this.#calls.keys()) call.abort(null);
  }

  async #watch(): Promise<void> {
    const { signal } = this.#closing;
    const watch = this.services.hints.watch(['changed:tokens']);
    while (!signal.aborted) {
      await watch.wait(recheckMs, signal);
      for (const calls of groupBy(this.#calls, ([, { kind, secret }]) => `${kind} ${secret}`).values()) {
        if (signal.aborted || !calls[0]) break;
        await authenticate(this.services, calls[0][1]).catch((error: unknown) => {
          // Only a refusal ends the calls. A database that is down does not mean that their credential was revoked.
          if (error instanceof Refusal) for (const [call] of calls) call.abort(error);
        });
      }
    }
    watch.close();
  }
}
