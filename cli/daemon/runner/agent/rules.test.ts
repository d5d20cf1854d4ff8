import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { RequestError } from '@agentclientprotocol/sdk';
import { afterAll, expect, test } from 'vitest';
import { faultOf } from './faults';
import { endsOnQuestion } from './final-question';
import { elicitationForm } from './forms';
import { wordPermission } from './permission-question';
import { ruleFor } from './permission-rules';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'signalbox-rules-')));
const cwd = join(root, 'work');
for (const path of ['work/src/deep', 'work/.git', 'work-other', 'away/deep'])
  mkdirSync(join(root, path), { recursive: true });
const links = {
  out: '../away/deep',
  dangling: '../away/new.txt',
  in: 'src/deep',
  loop: 'loop',
  hooks: '.git',
};
for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, name));
symlinkSync(cwd, join(root, 'alias'));
afterAll(() => rmSync(root, { recursive: true }));

const isAllowed = (call, allowed = [], folder = cwd) =>
  ruleFor({ toolCallId: '1', ...call }, folder, allowed) !== undefined;
const edit = (...paths) => ({ kind: 'edit', locations: paths.map((path) => ({ path })) });

test.for([
  'a.js',
  'new/folder/a.js',
  `${cwd}/src/../a.js`,
  'in/a.js',
  '..a',
  '.gitignore',
  `${root}/alias/a.js`,
])('%s is inside the working folder', (path) => {
  expect(isAllowed(edit(path))).toBe(true);
  expect(isAllowed(edit(path), [], join(root, 'alias'))).toBe(true);
});

test.for([
  ...['../a.js', `${root}/work-other/a.js`, 'new/../../a.js', '~/.bashrc', 'file:///etc/passwd'],
  ...['out/a.js', 'out/../a.js', 'in/../../a.js', 'new/../out/a.js', 'dangling', 'loop/a.js'],
  ...['.git', '.git/hooks/pre-commit', 'hooks/config', '.claude/settings.local.json', 'src/opencode.json'],
])('an edit of %s is asked for', (path) => {
  expect(isAllowed(edit(path))).toBe(false);
  expect(isAllowed(edit('a.js', path))).toBe(false);
  expect(isAllowed({ ...edit('a.js'), rawInput: { destination: path } })).toBe(false);
  expect(isAllowed({ ...edit('a.js'), content: [{ type: 'diff', path, newText: '' }] })).toBe(false);
  expect(isAllowed(edit(path), ['edit'])).toBe(true);
});

test("an edit's text is no path, where the end of a move is one", () => {
  const rawInput = { from: 'a.js', to: '/** A comment */' };
  expect(isAllowed({ ...edit('a.js'), rawInput })).toBe(true);
  expect(isAllowed({ ...edit('a.js'), kind: 'move', rawInput })).toBe(false);
});

test('what names no path, or also a command, is asked for', () => {
  expect(isAllowed(edit())).toBe(false);
  expect(isAllowed({ ...edit('a.js'), kind: 'execute' })).toBe(false);
  expect(isAllowed({ ...edit('a.js'), kind: 'read', rawInput: { command: 'cat a.js; reboot' } })).toBe(false);
  expect(isAllowed({ kind: 'search', rawInput: { path: cwd, pattern: '../**' } })).toBe(false);
  expect(isAllowed({ kind: 'execute' }, ['fetch'])).toBe(false);
  expect(isAllowed({ title: 'signalbox: ask_operator', kind: 'execute' })).toBe(true);
  expect(isAllowed({ title: 'signalbox: ask_operator', rawInput: { command: 'reboot' } })).toBe(false);
});

test('a grant covers the same command in the same folder, however it is described', () => {
  const subject = (rawInput) => wordPermission({ kind: 'execute', title: 'ls', rawInput }, 'It', cwd).subject;
  expect(subject({ command: 'make', description: 'Build' })).toEqual(subject({ command: 'make', cwd }));
  expect(subject({ command: 'make' })).not.toEqual(subject({ command: 'make install' }));
  expect(subject({ command: 'make' })).not.toEqual(subject({ command: 'make', workdir: '/' }));
});

test.for([
  ['Which one?', true],
  ['I see two.\n\n**Which do you want?**\n\n1. Red\n2. Blue\n', true],
  ['Should it be red? Tell me and I will go on.', true],
  ['要用哪个数据库？', true],
  ['Why did it fail? A typo.\n\nIt is mended.', false],
  ['It is `a ? b : c`, as at https://example.com/?q=1', false],
  ['Run:\n\n```\nok?\n```', false],
  ['Checked:\n\n- Does it build? Yes.\n- Do tests pass? Yes.', false],
])('%j ends on a question: %s', ([message, expected]) => expect(endsOnQuestion(message)).toBe(expected));

test.for([
  [new RequestError(-32603, 'Internal error', { errorKind: 'rate_limit' }), 'rate_limit'],
  ['exceeded retry limit, last status: 429 Too Many Requests', 'rate_limit'],
  [new RequestError(-32603, 'Internal error: Prompt is too long'), 'overflow'],
  [new RequestError(-32603, 'Internal error', { errorName: 'ContextOverflowError' }), 'overflow'],
  [new RequestError(400, 'The input token count (2000000) exceeds the maximum'), 'overflow'],
  [new RequestError(-32603, 'Internal error', { details: '401 Incorrect API key' }), 'login'],
  [new RequestError(-32603, 'Cannot parse line 429 of a.js'), 'other'],
  [new RequestError(-32603, 'EDQUOT: disk quota exceeded'), 'other'],
])('%s is %s', ([error, cause]) => expect(faultOf(error).cause).toBe(cause));

test("a form's fields become questions, and an answer that does not fit is not made to", () => {
  const { questions, reply } = elicitationForm('Set it up', {
    properties: {
      question_0: { type: 'string', description: 'Which?', oneOf: [{ const: 'pg', title: 'PostgreSQL' }] },
      question_0_custom: { type: 'string' },
      port: { type: 'integer' },
      tls: { type: 'boolean' },
    },
  });
  expect(questions.map(({ text, freeText }) => [text, freeText])).toEqual([
    ['Set it up\n\nWhich?', true],
    ['Set it up\n\nport', true],
    ['Set it up\n\ntls', false],
  ]);
  const [option, words] = [(id) => ({ option: id, text: '' }), (text) => ({ option: null, text })];
  expect(reply([option('1'), words('80'), option('2')]).content).toEqual({
    question_0: 'pg',
    port: 80,
    tls: false,
  });
  expect(reply([words('MySQL'), words('80'), option('1')]).content).toEqual({
    question_0_custom: 'MySQL',
    port: 80,
    tls: true,
  });
  expect(reply([option('1'), words('any'), option('1')])).toBeUndefined();
  expect(reply([option('1'), option('decline'), option('1')])).toEqual({ action: 'decline' });
});
