import { AlertPause } from '../../model/alert';
import { Nothing } from '../../model/fields';
import { verb } from '../../platform/verb';
import { loadAlertPause } from './restore-pause';

export const getPause = verb({
  summary: 'Say whether a restore has left alerts, and actions on live boards, paused',
  allow: ['viewer'],
  input: Nothing,
  output: AlertPause,
  run: ({ db }) => loadAlertPause(db),
});
