import { applyAction } from '../actions/apply-action';
import { getAction } from '../actions/get-action';
import { listActions } from '../actions/list-actions';
import { listResults } from '../actions/list-results';
import { undoAction } from '../actions/undo-action';
import { mutation, query } from './procedures';

export const actions = {
  apply: mutation(applyAction),
  undo: mutation(undoAction),
  list: query(listActions),
  get: query(getAction),
  results: query(listResults),
};
