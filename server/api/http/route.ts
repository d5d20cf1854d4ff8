import type { Refusal } from '../../model/errors';
import type { Context } from '../../platform/context';
import type { Verb } from '../../platform/verb';

export interface Route {
  method: 'GET' | 'POST';
  path: string;
  /** What a generated client calls it, and so a public name. */
  operationId: string;
  verb: Verb;
  status: 200 | 201;
  /** Runs before a refusal is sent, also one of a body that was too large to read. */
  onRefusal?: (ctx: Context, request: { params: unknown; body: unknown }, refusal: Refusal) => Promise<void>;
}

/** The verb is given as `{ operationId: verb }`, which is mostly just `{ verb }`. */
const route =
  (method: Route['method'], status: Route['status']) =>
  (path: string, named: Record<string, Verb>): Route => {
    const [[operationId, verb]] = Object.entries(named) as [[string, Verb]];
    return { method, path, operationId, verb, status };
  };

export const get = route('GET', 200);
export const post = route('POST', 200);
export const create = route('POST', 201);
