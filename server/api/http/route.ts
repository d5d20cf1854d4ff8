import type { Verb } from '../../platform/verb';

export interface Route {
  method: 'GET' | 'POST';
  path: string;
  /** What a generated client calls it, and so a public name. */
  operationId: string;
  verb: Verb;
  status: 200 | 201;
}

/** The verb is given as `{ operationId: verb }`, which is mostly just `{ verb }`. */
const route = (method: Route['method'], status: Route['status']) => (path: string, named: Record<string, Verb>): Route => {
  const [[operationId, verb]] = Object.entries(named) as [[string, Verb]];
  return { method, path, operationId, verb, status };
};

export const get = route('GET', 200);
export const post = route('POST', 200);
export const create = route('POST', 201);
