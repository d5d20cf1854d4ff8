import { applyAction } from '../../triage/actions/apply-action';
import { getAction } from '../../triage/actions/get-action';
import { listActions } from '../../triage/actions/list-actions';
import { listResults } from '../../triage/actions/list-results';
import { undoAction } from '../../triage/actions/undo-action';
import { mutation, query } from './procedures';

export const actions = {
  apply: mutation(applyAction),
  undo: mutation(undoAction),
  list: query(listActions),
  get: query(getAction),
  results: query(listResults),
};
