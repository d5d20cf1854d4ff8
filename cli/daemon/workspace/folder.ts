import { mkdirSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Attempt } from '../../../sdk/attempt';
import { CommandError } from '../../command-error';
import { stateHome } from './state-home';
import type { Work, Workspace } from './workspace';

/** Where commands run: one folder, or one for each task. */
export class Folder implements Workspace {
  readonly isPerTask: boolean;

  constructor(readonly pattern = '.') {
    this.isPerTask = pattern.includes('{taskId}');
    if (!this.isPerTask && !statSync(pattern, { throwIfNoEntry: false })?.isDirectory())
      throw new CommandError(`--cwd ${pattern} is not a folder.`);
  }

  use({ task }: Attempt, work: Work) {
    const cwd = resolve(this.pattern.replaceAll('{taskId}', task.id));
    mkdirSync(cwd, { recursive: true });
    return work({ cwd, stateDir: join(stateHome(), task.id), notes: [] });
  }
}
