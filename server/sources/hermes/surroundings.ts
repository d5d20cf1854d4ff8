import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { Refusal } from '../../model/errors';
import type { Environment } from '../../platform/settings';
import { statOf } from '../location';
import { keepRefusal } from '../source-file';
import { KanbanConfig, readConfig } from './config';
import { boardsIn, layoutOf } from './layout';
import { Load, readLoad, sumLoads } from './load';
import { readTail } from './read-tail';
import { field, parseJson } from './values';

/** What the dispatcher takes into account besides a board's rows. Of a file on its own, none of it is known. */
export const Surroundings = z.object({
  /** The board's name in `hermes kanban --board`. The default board has none. */
  slug: z.string().optional(),
  root: z.string().optional(),
  /** The folder of the config and the profiles, which is the root unless HERMES_KANBAN_HOME moves that. */
  home: z.string().optional(),
  profiles: z.array(z.string()).optional(),
  config: KanbanConfig.optional(),
  configUnreadable: z.boolean().optional(),
  /** When `hermes pause` stopped all dispatching, in milliseconds. */
  pausedAt: z.number().optional(),
  /** The dispatcher passes over an archived board. */
  archived: z.boolean().optional(),
  otherBoards: Load.optional(),
});
export type Surroundings = z.infer<typeof Surroundings>;

const metadataBytes = 64 * 1024;

const isArchived = (board: string) =>
  field(parseJson(readTail(join(dirname(board), 'board.json'), metadataBytes) ?? null), 'archived') ===
  'true';

export async function readSurroundings(path: string, environment: Environment): Promise<Surroundings> {
  const { root, home, slug, profiles } = layoutOf(path, environment);
  if (!root) return {};
  const config = home && readConfig(join(home, 'config.yaml'));
  const others = boardsIn(root).filter((board) => board !== resolve(path) && !isArchived(board));
  // Hermes, too, counts no workers on a board that it cannot read.
  const loads = await Promise.all(others.map((board) => readLoad(board).catch(keepRefusal)));
  return {
    slug,
    root: home || existsSync(join(root, 'kanban')) ? root : undefined,
    home,
    profiles,
    config: typeof config === 'object' ? config : undefined,
    configUnreadable: config === 'unreadable',
    pausedAt: home ? statOf(join(home, 'ESTOP'))?.mtimeMs : undefined,
    archived: slug !== undefined && isArchived(path),
    otherBoards: sumLoads(loads.flatMap((load) => (load instanceof Refusal ? [] : load))),
  };
}

export const warningsAbout = ({ configUnreadable, pausedAt, archived }: Surroundings) =>
  [
    configUnreadable && "The root's config.yaml cannot be read, so the board is judged without its settings.",
    pausedAt !== undefined && 'Hermes is paused, and starts nothing until `hermes resume`.',
    archived && 'This board is archived, so the dispatcher passes over it.',
  ].filter((warning) => typeof warning === 'string');
