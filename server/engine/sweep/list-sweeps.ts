import { page, PageRequest } from '../../model/fields';
import { Sweep } from '../../model/sweep';
import { pageArgs, toPage } from '../../platform/paging';
import { verb } from '../../platform/verb';
import { toSweep } from './pass';

export const listSweeps = verb({
  summary: "List the last week's passes of the sweep, newest first",
  allow: ['viewer'],
  input: PageRequest,
  output: page(Sweep),
  run: async ({ db }, request) =>
    toPage((await db.sweep.findMany(pageArgs(request, 'newest'))).map(toSweep), request.limit),
});
