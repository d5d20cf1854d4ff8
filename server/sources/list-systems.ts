import * as z from 'zod';
import { SystemLabel } from '../model/source';
import { verb } from '../platform/verb';
import { formats, systemLabels } from './lookup';

export const listSystems = verb({
  summary: 'List the systems that can be attached, and the kinds of file that can be imported',
  allow: ['viewer'],
  input: z.strictObject({}),
  output: z.object({ attachable: z.array(SystemLabel), importable: z.array(z.string()) }),
  run: () => Promise.resolve({ attachable: systemLabels, importable: formats.map(({ label }) => label) }),
});
