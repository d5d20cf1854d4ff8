export interface Head {
  status: number;
  headers: Record<string, string>;
}

export const succeeded = ({ status }: Head) => status >= 200 && status < 300;

export const isStream = (head: Head) =>
  succeeded(head) && /^text\/event-stream/i.test(head.headers['content-type'] ?? '');

/** The response to the gateway's client. Writing after the client has hung up does nothing. */
export interface ClientResponse {
  hungUp: AbortSignal;
  begin: (head: Head) => void;
  /** Resolves when the client can take more, or has hung up, or `stopWaiting` aborts. */
  write: (bytes: Uint8Array, stopWaiting: AbortSignal) => Promise<void>;
  end: () => void;
  /** Drops the connection. An SDK would take a stream that merely ends for a whole answer. */
  cut: () => void;
}
