import { Client } from '../sdk/client';

/**
 * The client of a command that a person waits for: the server of SIGNALBOX_URL and SIGNALBOX_TOKEN, or else of
 * the data folder. It gives up on an absent server sooner than a daemon would.
 */
export const connect = () => new Client({ retryForMs: 1500 });
