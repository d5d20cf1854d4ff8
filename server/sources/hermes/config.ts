import { readFileSync } from 'node:fs';
import { parseDocument } from 'yaml';
import * as z from 'zod';
import { limits } from '../../model/limits';
import { statOf } from '../location';

const maxBytes = 2 ** 20;

const count = z.coerce.number().min(1).max(1e6).transform(Math.trunc);
const cap = count.nullable().catch(null);
const switchedOn = z
  .unknown()
  .optional()
  .transform((value) => value === undefined || Boolean(value));

/** The settings under `kanban:`. As in Hermes, a value that makes no sense counts as the default. */
export const KanbanConfig = z.object({
  dispatch_interval_seconds: count.catch(60),
  dispatch_in_gateway: switchedOn,
  review_dispatch: switchedOn,
  auto_decompose: switchedOn,
  failure_limit: count.catch(2),
  default_assignee: z.string().trim().toLowerCase().max(limits.nameLength).catch(''),
  /** Over all boards. */
  max_in_progress: cap,
  /** These two count each board apart. */
  max_spawn: cap,
  max_in_progress_per_profile: cap,
});
export type KanbanConfig = z.infer<typeof KanbanConfig>;

export const defaultConfig = KanbanConfig.parse({});

const known = new Map<string, { stamp: string; config: KanbanConfig | 'unreadable' }>();

/** The file also holds keys, so only these settings leave here, and no error, which could quote a line. */
export function readConfig(path: string): KanbanConfig | 'unreadable' | undefined {
  const stats = statOf(path);
  if (!stats?.isFile()) return undefined;
  const stamp = `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
  if (known.get(path)?.stamp !== stamp)
    known.set(path, { stamp, config: stats.size > maxBytes ? 'unreadable' : parseConfig(path) });
  return known.get(path)?.config;
}

function parseConfig(path: string): KanbanConfig | 'unreadable' {
  try {
    // Hermes reads YAML 1.1, in which `off` is false and the last of two like keys wins.
    const document = parseDocument(readFileSync(path, 'utf8'), { version: '1.1', uniqueKeys: false });
    if (document.errors.length > 0) return 'unreadable';
    return KanbanConfig.parse((document.toJS() as { kanban?: unknown } | null)?.kanban ?? {});
  } catch {
    return 'unreadable';
  }
}
