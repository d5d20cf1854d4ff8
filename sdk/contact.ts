import type { SignalboxError } from './errors';

/** Tracks whether the server is reachable. It reports each outage once, and calls back if one lasts too long. */
export class Contact {
  readonly #timer: NodeJS.Timeout;
  #offline = false;

  constructor(
    maxOfflineMs: number,
    onTooLong: () => void,
    private readonly notice: (message: string) => void,
  ) {
    this.#timer = setTimeout(onTooLong, Math.min(maxOfflineMs, 2 ** 31 - 1));
  }

  readonly record = (error?: SignalboxError): void => {
    if (!error) this.#timer.refresh();
    if (this.#offline === Boolean(error)) return;
    this.#offline = Boolean(error);
    this.notice(error ? `${error.message} Trying again until it answers.` : 'The server answers again.');
  };

  close(): void {
    clearTimeout(this.#timer);
  }
}
