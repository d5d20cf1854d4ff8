import { groupBy } from '../../server/platform/group';
import { join } from 'node:path';
import { diagnoseMirror } from '../../server/findings/diagnose-mirror';
import { Refusal } from '../../server/model/errors';
import { duration, plural } from '../../server/model/text';
import { readSettings } from '../../server/platform/settings';
import { StartupError } from '../../server/platform/startup-error';
import { thresholdVariables } from '../../server/platform/thresholds';
import { formatOf } from '../../server/sources/format';
import { isFolder, nameOf } from '../../server/sources/hermes/place';
import type { Mirror } from '../../server/sources/mirror';
import { mirrorFormats } from '../../server/sources/mirror-formats';
import { mirrorIds } from '../../server/sources/mirror-ids';
import { openSourceFile } from '../../server/sources/source-file';
import { CommandError } from '../command-error';
import { formatFindings } from '../print-findings';
import { oneLine, paint, print, printJson, warn } from '../terminal';

const exitCodes = { healthy: 0, findings: 1, unreadable: 2 };

/** A board that has been quiet for longer is more likely a copy than a fleet at a standstill. */
const copyAfterMs = 60 * 60_000;

export async function doctor(
  given: string,
  options: { asOf?: Date | 'last'; json?: boolean },
): Promise<number> {
  const path = isFolder(given) ? join(given, 'kanban.db') : given;
  const { source, summary, mirror, settings } = await read(path);
  const now = options.asOf === 'last' ? mirror.asOf : (options.asOf ?? new Date());
  const { findings, stoppedCount } = diagnoseMirror(mirror, source, settings, now);

  for (const warning of mirror.warnings) warn(warning);
  if (options.json) printJson({ findings, rollbacks: rollbacksOf(mirror) });
  else {
    const verdict = `${plural(findings.length, 'cause')}${stoppedCount > 0 ? `, stopping ${plural(stoppedCount, 'task')}` : ''}`;
    const blocks = [
      [
        `${paint('bold', oneLine(source.name))}: ${oneLine(summary)}`,
        ...rollbackLines(mirror),
        `As of ${now.toISOString().replace(/\.\d+/, '')}: ${findings.length > 0 ? verdict : 'nothing is stuck'}.`,
        ...(findings.length > 0 ? timeNote(mirror, now, options.asOf) : []),
      ].join('\n'),
      // All are from the one file, whose name need not be repeated.
      formatFindings(
        findings.map((finding) => ({ ...finding, source: null })),
        now,
      ),
    ];
    print(blocks.filter(Boolean).join('\n\n'));
  }
  return findings.length > 0 ? exitCodes.findings : exitCodes.healthy;
}

async function read(path: string) {
  try {
    const thresholds = Object.keys(thresholdVariables).map((name) => [name, process.env[name]] as const);
    const settings = readSettings(Object.fromEntries(thresholds));
    const file = await openSourceFile(path, nameOf(path));
    const format = formatOf(mirrorFormats, file);
    const { summary, toMirror } = await format.read(file);
    const source = { id: file.name, kind: format.kind, name: file.name };
    return { source, summary, settings, mirror: toMirror(mirrorIds(source.id)) };
  } catch (error) {
    if (error instanceof StartupError) throw new CommandError(error.message, exitCodes.unreadable);
    if (error instanceof Refusal) throw new CommandError(`${path}: ${error.message}`, exitCodes.unreadable);
    throw error;
  }
}

function timeNote({ asOf, facts }: Mirror, now: Date, asked: unknown): string[] {
  const sinceMs = now.getTime() - asOf.getTime();
  if (sinceMs < 0)
    return [`It runs on for ${duration(-sinceMs)} after that, and is shown in its final state.`];
  if (asked || !facts.dispatcher || sinceMs < copyAfterMs) return [];
  return [`Its last event is ${duration(sinceMs)} old. If this is a copy, add --as-of last.`];
}

function rollbackLines({ rollbacks }: Mirror): string[] {
  const causes = groupBy(rollbacks, ({ cause, falseDuplicate }) =>
    falseDuplicate ? 'false duplicate' : cause,
  );
  const counts = [...causes].map(([cause, all]) => `${cause.replace('_', ' ')} ${all.length}`);
  return counts.length > 0 ? [`Rollbacks by cause: ${counts.join(', ')}.`] : [];
}

function rollbacksOf({ rollbacks, tasks }: Mirror) {
  const ownId = new Map(tasks.map(({ id, externalId }) => [id, externalId]));
  return rollbacks.map(({ id, at, taskId, scope, cause, detail, streak = 0, falseDuplicate = false }) => ({
    id,
    kind: 'turn',
    at,
    taskId: ownId.get(taskId),
    scope,
    cause,
    detail,
    streak,
    falseDuplicate,
  }));
}
