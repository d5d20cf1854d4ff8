import type { Verb } from '../../platform/verb';

export interface Route {
  method: 'GET' | 'POST';
  path: string;
  verb: Verb;
  status: 200 | 201;
}

export const get = (path: string, verb: Verb): Route => ({ method: 'GET', path, verb, status: 200 });
export const post = (path: string, verb: Verb): Route => ({ method: 'POST', path, verb, status: 200 });
export const create = (path: string, verb: Verb): Route => ({ method: 'POST', path, verb, status: 201 });
