import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { stringify } from 'yaml';
import { test as base } from '../../../testing/box';
import { createKanban } from './kanban.js';

export const standIn = fileURLToPath(new URL('stand-in.js', import.meta.url));
export const writer = fileURLToPath(new URL('writer.js', import.meta.url));

/** A Hermes root with the profiles mason and scout. */
export function createRoot(path) {
  for (const name of ['mason', 'scout']) mkdirSync(join(path, 'profiles', name), { recursive: true });
  return {
    path,
    write(name, text) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      writeFileSync(join(path, name), text);
    },
    configure: (kanban) => writeFileSync(join(path, 'config.yaml'), stringify({ kanban })),
    /** A new board: the default one, or a named one. */
    board(slug, mode) {
      const board = createKanban(join(path, slug ? `kanban/boards/${slug}` : '', 'kanban.db'), mode);
      const beside = (name) => join(dirname(board.path), name);
      return Object.assign(board, {
        beside,
        /** Zeroes the first page of an index. */
        damage() {
          const [{ rootpage }] = board.sql(
            "SELECT rootpage FROM file.sqlite_master WHERE name = 'events_of_task'",
          );
          writeFileSync(board.path, readFileSync(board.path).fill(0, (rootpage - 1) * 4096, rootpage * 4096));
        },
        /** Changes how the stand-in command behaves on this board. */
        quirks: (quirks) => writeFileSync(beside('stand-in.json'), JSON.stringify(quirks)),
        calls: () =>
          (existsSync(beside('calls.jsonl'))
            ? readFileSync(beside('calls.jsonl'), 'utf8').trim().split('\n')
            : []
          ).map((line) => JSON.parse(line)),
      });
    },
  };
}

export const withRoot = {
  async root({}, use) {
    const path = realpathSync(mkdtempSync(join(tmpdir(), 'signalbox-hermes-')));
    await use(createRoot(path));
    rmSync(path, { recursive: true, force: true });
  },
  board: ({ root }, use) => use(root.board()),
};

export const test = base.extend({
  ...withRoot,
  environment: { SIGNALBOX_HERMES_COMMAND: standIn },
  /** The box's side of a live board. It follows only when asked. */
  async live({ box, root }, use) {
    const tasks = () => box.list('/tasks?limit=500');
    await use({
      attach: async (path = root.path) =>
        (await box.post('/sources/attach', { kind: 'hermes', path })).items[0],
      follow: () => box.services.followers.catchUp(),
      source: async () => (await box.list('/sources'))[0],
      causes: async () => (await box.list('/findings')).map(({ cause }) => cause),
      /** By its id in Hermes. */
      task: async (id) => (await tasks()).find(({ origin }) => origin?.id === id),
      states: async () => Object.fromEntries((await tasks()).map(({ origin, state }) => [origin?.id, state])),
    });
  },
});
