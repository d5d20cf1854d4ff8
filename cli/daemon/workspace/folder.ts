import { createHash } from 'node:crypto';
import { mkdirSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { WorkspaceFacts } from '../../../server/model/workspace';
import { CommandError } from '../../command-error';
import { idOfFolder, stateDirOf, stateHome } from './state-home';
import type { Workspace } from './workspace';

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

/** A folder with no repository. Only a runner that keeps conversations ties its tasks to it. */
export function folderWorkspace(folder: Folder, keepsState: boolean): Workspace {
  if (!keepsState)
    return { use: ({ task }, work) => work({ cwd: folder.open(task.id), stateDir: '', notes: [] }) };

  // An agent finds a conversation by its user's home and by the folder that it was held in.
  const path = resolve(folder.pattern);
  const id = createHash('sha256')
    .update(`${idOfFolder(stateHome())} ${path}`)
    .digest('hex')
    .slice(0, 32);
  return {
    store: { id, kind: 'folder', path, project: null },
    async use({ id: attemptId, task, client }, work) {
      const { startOvers } = await client.get<WorkspaceFacts>(`/attempts/${attemptId}/workspace`);
      await client.post(`/attempts/${attemptId}/workspace`);
      const stateDir = stateDirOf(id, task.id, startOvers);
      return work({ cwd: folder.open(task.id), stateDir, wasStartedOver: startOvers > 0, notes: [] });
    },
  };
}
