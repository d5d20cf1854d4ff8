import { Exposure } from '../../model/access';
import { Nothing } from '../../model/fields';
import { verb } from '../../platform/verb';

export const getExposure = verb({
  summary: 'Say what a daemon must keep from the programs that it runs',
  allow: ['daemon'],
  input: Nothing,
  output: Exposure,
  run: ({ principal, settings }) =>
    Promise.resolve({
      dataDir: settings.dataDir,
      isAdmin: principal.role === 'admin',
      upstreams: [...settings.upstreams.keys()],
    }),
});
