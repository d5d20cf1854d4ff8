import pino from 'pino';
import type { Settings } from './settings';

export type Log = pino.Logger;

/** JSON lines on standard error, which leaves standard output to what a person reads. */
export const createLog = (level: Settings['logLevel']): Log =>
  pino({ level }, pino.destination({ fd: 2, sync: true }));
