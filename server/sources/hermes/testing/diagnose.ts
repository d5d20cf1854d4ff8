import { readSettings } from '../../../platform/settings';
import { diagnoseMirror } from '../../../triage/findings/diagnose-mirror';
import { mirrorIds } from '../../mirror-ids';
import { openSourceFile } from '../../source-file';
import { boardFormat } from '../format';

/** What `doctor` finds on a board. */
export async function findingsOn({ path }, now = new Date()) {
  const { toMirror } = await boardFormat.read(await openSourceFile(path, 'kanban.db'));
  const source = { id: 'board', kind: 'hermes', name: 'board' };
  return diagnoseMirror(toMirror(mirrorIds('board')), source, readSettings({}), now).findings;
}

/** The cause of each stuck task. A finding that names none is under the empty name. */
export const causesOn = async (board) =>
  Object.fromEntries(
    (await findingsOn(board)).flatMap(({ cause, taskIds }) =>
      (taskIds[0] ? taskIds : ['']).map((id) => [id, cause]),
    ),
  );
