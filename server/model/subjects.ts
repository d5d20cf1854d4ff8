/** What the console is told has changed. */
export const subjects = [
  'briefs',
  'tasks',
  'logs',
  'signals',
  'daemons',
  'queues',
  'traces',
  'actions',
  'sweeps',
  'sources',
  'tokens',
  'alerts',
  'retention',
] as const;
export type Subject = (typeof subjects)[number];
