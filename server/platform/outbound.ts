import { type Agent, type Dispatcher, EnvHttpProxyAgent } from 'undici';
import type { Settings } from './settings';

/** A proxy would take these for itself, and be shown a key that was meant for a model on this machine. */
const loopback = 'localhost,127.0.0.1,[::1]';

/** What carries the server's own requests: to upstreams, alert destinations and the identity provider. */
export function createOutbound({ proxy }: Settings, options?: Agent.Options): Dispatcher {
  const { http = '', https = '', except = '' } = proxy;
  const noProxy = except === '*' ? except : `${except},${loopback}`;
  return new EnvHttpProxyAgent({ ...options, httpProxy: http, httpsProxy: https, noProxy });
}
