// Croner matches times on a clock's face, and this file turns those into instants. With croner's own time zones,
// `30 2,14 * * *` misses a run when the clocks go forward, and `30 1,14 * * *` runs twice when they go back.
import { Cron, CronPattern } from 'croner';
import cronstrue from 'cronstrue';
import * as z from 'zod';
import { limits } from './limits';
import { nearest } from './nearest';

const dayMs = 86_400_000;
const syntax = { mode: '5-or-6-parts', sloppyRanges: true } as const;

/** Returns a function that gives how far the zone's clocks are ahead of UTC at an instant. */
function offsetsOf(timeZone: string): (atMs: number) => number {
  const format = new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' });
  return (atMs) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(format.format(atMs)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  };
}

/** The first instant at which the clocks show this time, or have jumped past it. */
function whenShown(faceMs: number, offsetAt: (atMs: number) => number): number {
  const [before, after] = [offsetAt(faceMs - dayMs), offsetAt(faceMs + dayMs)];
  const offset = [before, after].find((offset) => offsetAt(faceMs - offset) === offset);
  if (offset !== undefined) return faceMs - offset;
  let [early, late] = [faceMs - after, faceMs - before];
  while (late - early > 1) {
    const middle = Math.floor((early + late) / 2);
    if (offsetAt(middle) === before) early = middle;
    else late = middle;
  }
  return late;
}

/**
 * The first time of a cron line after `after`, or null if there is none. A line that names its hours runs once for each
 * time on the clock: the first time round in an hour that comes twice, and as the clocks jump for one that is left out.
 * A line for every hour keeps its rhythm through both.
 */
export function nextTime(cron: string, timezone: string, after: Date): Date | null {
  if (new CronPattern(cron, undefined, syntax).hour.every(Boolean))
    return new Cron(cron, { ...syntax, timezone }).nextRun(after);

  const offsetAt = offsetsOf(timezone);
  const faces = new Cron(cron, { ...syntax, utcOffset: 0 });
  for (let face = faces.nextRun(new Date(+after + offsetAt(+after))); face; face = faces.nextRun(face)) {
    const instant = whenShown(+face, offsetAt);
    if (instant > +after) return new Date(instant);
  }
  return null;
}

export function nextTimes(cron: string, timezone: string, after: Date, count: number): Date[] {
  const next = count > 0 ? nextTime(cron, timezone, after) : null;
  return next ? [next, ...nextTimes(cron, timezone, next, count - 1)] : [];
}

/** "At 09:00, Monday through Friday". A line that cronstrue cannot put into words stands for itself. */
export function describeCron(cron: string): string {
  try {
    return cronstrue.toString(cron, { use24HourTimeFormat: true });
  } catch {
    return cron;
  }
}

function faultOfCron(cron: string): string | undefined {
  const fields = cron.split(' ').length;
  // Croner would also take a date, for one run.
  if (!/^@\w+$/.test(cron) && (cron.includes(':') || (fields !== 5 && fields !== 6)))
    return 'Must have five fields (minute, hour, day, month, weekday), or six with seconds first, such as "0 9 * * MON-FRI"';
  try {
    const fires = new Cron(cron, { ...syntax, utcOffset: 0 }).nextRun(new Date(0)) !== null;
    return fires ? undefined : `It never fires: no date is "${describeCron(cron)}"`;
  } catch (error) {
    return (error as Error).message.replace(/^CronPattern: /, '');
  }
}

function faultOfZone(zone: string): string | undefined {
  // The runtime takes BST for Bangladesh. An offset would not follow the clocks, and not every runtime takes one.
  const isName = /^(UTC|GMT|[CEW]ET|[a-z][\w/+-]{4,}|Cuba|Eire|Iran)$/i.test(zone);
  try {
    if (isName && offsetsOf(zone)) return undefined;
  } catch {
    // It is refused below.
  }
  const zones = Intl.supportedValuesOf('timeZone');
  const city = `/${zone.split('/').at(-1)?.replaceAll(' ', '_')}`.toLowerCase();
  const meant = zones.find((known) => known.toLowerCase().endsWith(city)) ?? nearest(zone, zones);
  return `There is no time zone "${zone}". ${meant ? `Did you mean ${meant}?` : 'Give a name such as Europe/London or UTC'}`;
}

const checkedBy = (faultOf: (text: string) => string | undefined) =>
  z
    .string()
    .max(limits.nameLength, { abort: true })
    .overwrite((text) => text.trim().replace(/\s+/g, ' '))
    .superRefine((text, check) => {
      const fault = faultOf(text);
      if (fault) check.addIssue(fault);
    });

export const CronLine = checkedBy(faultOfCron);
export const TimeZone = checkedBy(faultOfZone);
