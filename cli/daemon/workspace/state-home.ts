import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** Where daemons keep worktrees and conversations. The data folder would not do, since commands cannot see it. */
export const stateHome = () =>
  resolve(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'signalbox');
