import { notFound } from '../../model/errors';
import { ById } from '../../model/fields';
import { StoredFindingDetail } from '../../model/finding-history';
import { verb } from '../../platform/verb';
import { actionsOn, toFindingAction } from './actions-on';
import { loadStoredFindings } from './to-stored-finding';

const shownActions = 100;

export const getStoredFinding = verb({
  summary: 'Read when a finding opened and cleared, and what was done about it between',
  allow: ['viewer'],
  input: ById,
  output: StoredFindingDetail,
  async run({ db, clock }, { id }) {
    const [finding] = await loadStoredFindings(db, { where: { id } });
    if (!finding) throw notFound('finding', id);
    const { openedAt, clearedAt, fixedBy } = finding;
    const until = clearedAt ? new Date(clearedAt) : clock.now();
    const actions = (await actionsOn(db, [finding], new Date(openedAt), until, shownActions)).map(
      toFindingAction,
    );
    // An action that began just before the finding was first seen can still be the one that ended it.
    if (fixedBy && !actions.some((action) => action.id === fixedBy.id)) actions.push(fixedBy);
    return { ...finding, actions: actions.reverse() };
  },
});
