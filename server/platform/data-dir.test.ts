import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { createDataDir, writeNote } from './data-dir';

let folder;
beforeEach(() => {
  folder = fs.mkdtempSync(join(tmpdir(), 'signalbox-test-'));
  fs.chmodSync(folder, 0o755);
});
afterEach(() => {
  vi.unstubAllEnvs();
  fs.rmSync(folder, { recursive: true });
});

const modeOf = (name = '') => fs.statSync(join(folder, name)).mode & 0o7777;
function add(name, mode = 0o644) {
  if (name.endsWith('/')) fs.mkdirSync(join(folder, name));
  else fs.writeFileSync(join(folder, name), '');
  fs.chmodSync(join(folder, name), mode);
}
function addOpenInstall() {
  add('database/', 0o755);
  for (const name of ['database/PG_VERSION', 'lock', 'admin-token']) add(name);
}

test('a folder that was made beforehand is closed, with what an earlier version left open in it', () => {
  addOpenInstall();
  createDataDir(folder);
  expect(['', 'database', 'lock', 'admin-token'].map(modeOf)).toEqual([0o700, 0o700, 0o600, 0o600]);
});

test.for([
  ['holds other files', () => add('notes.txt')],
  ['is open to all, as /tmp is', () => fs.chmodSync(folder, 0o1777)],
  ['is the home folder', () => vi.stubEnv('HOME', folder)],
])('a folder that %s keeps its mode, and only our files in it are closed', ([, share]) => {
  addOpenInstall();
  share();
  const before = modeOf();
  createDataDir(folder);
  expect(['', 'database', 'lock', 'admin-token'].map(modeOf)).toEqual([before, 0o700, 0o600, 0o600]);
});

test("somebody's own folder that happens to be called database is left alone", () => {
  add('database/', 0o755);
  add('notes.txt');
  createDataDir(folder);
  expect([modeOf('database'), modeOf('notes.txt')]).toEqual([0o755, 0o644]);
});

test.runIf(process.getuid() === 0)('an admin token that another user put there is refused', () => {
  add('admin-token');
  fs.chownSync(join(folder, 'admin-token'), 12345, 12345);
  expect(() => createDataDir(folder)).toThrow('admin-token belongs to another user');
});

test('a secret is not written into a readable draft that was there already', () => {
  add(`admin-token.${process.pid}`, 0o666);
  writeNote(folder, 'admin-token', 'A secret');
  expect(modeOf('admin-token')).toBe(0o600);
});
