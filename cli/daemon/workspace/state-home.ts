import { randomUUID } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { messageOf } from '../../../sdk/errors';
import { CommandError } from '../../command-error';

/** Where daemons keep worktrees and conversations. The data folder would not do, since commands cannot see it. */
export function stateHome(): string {
  const path = resolve(process.env.XDG_STATE_HOME || join(homedir(), '.local/state'), 'signalbox');
  try {
    mkdirSync(path, { recursive: true, mode: 0o700 });
    return realpathSync(path);
  } catch (error) {
    throw new CommandError(
      `Cannot keep work in ${path} (${messageOf(error)}). Set XDG_STATE_HOME to another folder.`,
    );
  }
}

/** A runner's folder for a task. Starting over gives it a new one. */
export const stateDirOf = (storeId: string, taskId: string, startOvers: number) =>
  join(stateHome(), 'conversations', storeId, `${taskId}-${startOvers}`);

/** An id that stays with a folder, whatever becomes of its host's name. Daemons that start together agree on it. */
export function idOfFolder(dir: string): string {
  const [path, id] = [join(dir, 'id'), randomUUID()];
  try {
    mkdirSync(dir, { recursive: true });
    writeFileSync(`${path}.${id}`, id, { flush: true });
    linkSync(`${path}.${id}`, path);
  } catch (error) {
    if (!existsSync(path))
      throw new CommandError(
        `Cannot write to ${dir} (${messageOf(error)}). Run the daemon as a user who can.`,
      );
  } finally {
    rmSync(`${path}.${id}`, { force: true });
  }
  const found = readFileSync(path, 'utf8').trim();
  if (!/^[0-9a-f]{8}-[0-9a-f-]{27}$/.test(found))
    throw new CommandError(`${path} is damaged. Restore or remove it.`);
  return found;
}
