import type { ClientResponse } from './client-response';
import type { CallOpening } from './opening';
import type { ModelRequest } from './read-request';

/** A request that has been admitted. */
export interface Call {
  request: ModelRequest;
  opening: CallOpening;
  client: ClientResponse;
  /** Aborts when the attempt has ended, the server is stopping, or a stream has been without a client for a while. */
  stopped: AbortSignal;
}
