import { createToken } from '../access/create-token';
import { listTokens } from '../access/list-tokens';
import { revokeToken } from '../access/revoke-token';
import { changes } from './changes';
import { mutation, query, trpc } from './procedures';
import { spans } from './spans';

/** The console's API. It ships with the console, so unlike the routes it is free to change. */
export const router = trpc.router({
  changes,
  spans,
  tokens: { list: query(listTokens), create: mutation(createToken), revoke: mutation(revokeToken) },
});

export type Router = typeof router;
