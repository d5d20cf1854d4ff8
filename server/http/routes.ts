import { createToken } from '../access/create-token';
import { listTokens } from '../access/list-tokens';
import { revokeToken } from '../access/revoke-token';
import { create, get, post, type Route } from './route';
import { sourceRoutes } from './source-routes';
import { spanRoutes } from './span-routes';

/** The public API. Programs are written against it, so a route may gain but never lose. */
export const routes: Route[] = [
  ...sourceRoutes,
  ...spanRoutes,
  create('/tokens', createToken),
  get('/tokens', listTokens),
  post('/tokens/:id/revoke', revokeToken),
];
