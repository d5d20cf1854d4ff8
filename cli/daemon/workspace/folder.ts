import { mkdirSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { CommandError } from '../../command-error';

/** Where commands run: one folder, or one for each task. */
export class Folder {
  readonly isPerTask: boolean;

  constructor(readonly pattern = '.') {
    this.isPerTask = pattern.includes('{taskId}');
    if (!this.isPerTask && !statSync(pattern, { throwIfNoEntry: false })?.isDirectory())
      throw new CommandError(`--cwd ${pattern} is not a folder.`);
  }

  open(taskId: string): string {
    const path = resolve(this.pattern.replaceAll('{taskId}', taskId));
    mkdirSync(path, { recursive: true });
    return path;
  }
}
